/* Opens libraries with the real loader: dlopen_probe {FLAGS NAME}... */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char** argv) {
  for (int i = 1; i + 1 < argc; i += 2) {
    int mode = (strchr(argv[i], 'g') ? RTLD_GLOBAL : RTLD_LOCAL) | (strchr(argv[i], 'l') ? RTLD_LAZY : RTLD_NOW);
    puts(dlopen(argv[i + 1], mode) ? "ok" : dlerror());
    fflush(stdout);
  }
  _exit(0);
}
