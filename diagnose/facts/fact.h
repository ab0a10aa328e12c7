// A value, with what it is known from.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

namespace symdb {

// From the firmest to the weakest.
enum class Basis : uint8_t {
  kFiles,     // It was read from the files themselves.
  kInferred,  // The files suggest it.
  kText,      // A pasted text says or suggests it.
  kUnknown,
};

inline Basis Weaker(Basis a, Basis b) { return std::max(a, b); }

template <class T>
struct Fact {
  T value{};
  Basis basis = Basis::kUnknown;

  explicit operator bool() const { return basis != Basis::kUnknown; }
  const T& operator*() const { return value; }
  const T* operator->() const { return &value; }
  bool Is(const T& other) const { return basis != Basis::kUnknown && value == other; }
};

// A fact that takes long to find, such as a file's hash. It is found when a rule first asks, which
// most never do. What `find` refers to must outlive it.
template <class T>
class LazyFact {
 public:
  LazyFact() = default;
  LazyFact(Fact<T> fact) : fact_(std::move(fact)) {}  // NOLINT(google-explicit-constructor)
  static LazyFact From(std::function<Fact<T>()> find) {
    LazyFact lazy;
    lazy.find_ = std::move(find);
    return lazy;
  }

  const Fact<T>& Get() const {
    if (find_) fact_ = std::exchange(find_, nullptr)();
    return fact_;
  }

 private:
  mutable std::function<Fact<T>()> find_;
  mutable Fact<T> fact_;
};

}  // namespace symdb
