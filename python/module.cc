// symdb._core: the public C++ interface, as JSON text. No call holds the GIL.
#include <nanobind/nanobind.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "symdb/symdb.h"

namespace nb = nanobind;
namespace api = symdb::v1;

namespace {

// As bytes, since a path or a symbol need not be UTF-8.
using Pairs = std::vector<std::pair<std::string, nb::bytes>>;

template <class Call>
auto Released(const Pairs& pairs, Call call) {
  api::Options options;
  for (const auto& [name, value] : pairs)
    options.emplace_back(name, std::string(value.c_str(), value.size()));
  const nb::gil_scoped_release released;
  return call(options);
}

// Removes the options of this name, and gives their values.
std::vector<std::string> Take(api::Options& options, const std::string& name) {
  std::vector<std::string> values;
  std::erase_if(options, [&](const auto& option) {
    if (option.first == name) values.push_back(option.second);
    return option.first == name;
  });
  return values;
}

}  // namespace

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  nb::register_exception_translator([](const std::exception_ptr& thrown, void*) {
    try {
      std::rethrow_exception(thrown);
    } catch (const api::Error& error) {
      const nb::object type = nb::module_::import_("symdb").attr("Error");
      PyErr_SetObject(
          type.ptr(),
          type(error.code(), nb::bytes(error.what()).attr("decode")("utf-8", "backslashreplace"))
              .ptr());
    }
  });
  nb::class_<api::Index>(module, "Index")
      .def("__init__",
           [](api::Index* self, const Pairs& pairs) {
             Released(pairs,
                      [self](api::Options& options) { return new (self) api::Index("", options); });
           })
      .def("ask", [](const api::Index& index, const std::string& command, const Pairs& pairs) {
        return Released(pairs, [&](api::Options& options) { return index.Ask(command, options); });
      });
  module.def("index", [](const Pairs& pairs) {
    return Released(pairs, [](api::Options& options) {
      const std::vector<std::string> paths = Take(options, "path");
      return api::AddPackages(paths, options);
    });
  });
  module.def("sync", [](const Pairs& pairs) {
    return Released(pairs, [](api::Options& options) {
      const std::vector<std::string> requirements = Take(options, "requirement");
      return api::Sync(requirements, options);
    });
  });
  module.def("check", [](const Pairs& pairs) {
    return Released(pairs, [](api::Options& options) {
      const std::string file = Take(options, "package-file").at(0);
      return api::Check(file, options);
    });
  });
  module.def("doctor", [](const Pairs& pairs) { return Released(pairs, api::Doctor); });
  module.def("explain", [](const Pairs& pairs) {
    return Released(pairs, [](api::Options& options) {
      const std::string text = Take(options, "text").at(0);
      return api::Explain(text, options);
    });
  });
}
