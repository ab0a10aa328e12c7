# Sourced by the scripts that make a sysroot. $work is their scratch folder. apt uses this machine's
# mirrors and a state of its own, so it needs no root.
# shellcheck shell=bash disable=SC2034,SC2154,SC2191

own_apt() {
  local arch=amd64
  [[ $SYMDB_ARCH != aarch64 ]] || arch=arm64
  apt-get -qq -o Dir::State="$work/apt" -o Dir::State::status=/dev/null -o Dir::Cache="$work/apt" \
    -o Dir::Etc::SourceList="$work/apt/sources.list" -o Dir::Etc::SourceParts=/dev/null \
    -o APT::Architecture=$arch -o APT::Architectures=$arch -o APT::Sandbox::User="$(id -un)" "$@"
}

update_lists() {
  mkdir -p "$work/apt/lists/partial"
  # shellcheck disable=SC2016 # apt fills these in.
  apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
    awk '$2 ~ /^bookworm(-security|-updates)?$/ { print "deb", $0, "main"; print "deb-src", $0, "main" }' |
    sort -u >"$work/apt/sources.list"
  [[ -s $work/apt/sources.list ]] || { echo "A release is built on Debian 12." >&2 && exit 2; }
  own_apt update
}

# The copyright file and the version of each source package that is named.
add_notices_of_sources() {
  local name notices=$SYMDB_SYSROOT/notices
  for name; do
    cp "$name"-*/debian/copyright "$notices/$name.txt"
    printf '%s\t%s\n' "$name" "$(dpkg-parsechangelog -l "$name"-*/debian/changelog -S Version)"
  done >>"$notices/versions.tsv"
  cp -rL /usr/share/common-licenses "$notices"
}

# What symdb leaves out of a library is the same for every system.
CURL_OPTIONS=(
  -DBUILD_{CURL_EXE,TESTING}=OFF -DCURL_USE_OPENSSL=ON -DCURL_ZSTD=ON -DCURL_USE_{LIBPSL,LIBSSH2}=OFF
  -DUSE_LIBIDN2=OFF -DCURL_DISABLE_{DICT,FTP,GOPHER,IMAP,LDAP,MQTT,POP3,RTSP,SMB,SMTP,TELNET,TFTP}=ON
  -DCURL_CA_{BUNDLE,PATH}=none -DCURL_DISABLE_OPENSSL_AUTO_LOAD_CONFIG=ON # symdb finds the host's certificates.
)
LIBXML2_OPTIONS=(-DLIBXML2_WITH_{CATALOG,FTP,HTTP,ICONV,LZMA,MODULES,PROGRAMS,PYTHON,TESTS,ZLIB}=OFF)
LIBZIP_OPTIONS=(-DBUILD_{DOC,EXAMPLES,REGRESS,TOOLS}=OFF -DENABLE_{GNUTLS,MBEDTLS,OPENSSL,WINDOWS_CRYPTO}=OFF)
MICROHTTPD_OPTIONS=(--disable-{curl,doc,examples,https})
TBB_OPTIONS=(-DTBB_{STRICT,TEST,ENABLE_IPO}=OFF -DTBBMALLOC_BUILD=OFF -DTBB_DISABLE_HWLOC_AUTOMATIC_SEARCH=ON)
