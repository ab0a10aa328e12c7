// A command's result, of whichever type, with its renderers.
#pragma once

#include <memory>
#include <string>

#include "report/report.h"

namespace symdb {

class Reply {
 public:
  template <class Result>
  using Renderer = std::string (*)(const Result&);

  // `positive` makes the exit status 0 and not 1. report/ has a ToJson for each result.
  template <class Result>
  Reply(bool positive, Result result, Renderer<Result> to_text = ToText)
      : positive_(positive), body_(std::make_unique<Typed<Result>>(std::move(result), to_text)) {}

  // The same text in either form.
  static Reply Verbatim(std::string text) {
    return Reply(std::make_unique<Plain>(std::move(text)));
  }

  // Unless `doubt` is OK, the reply is neither a yes nor a no, and the exit status is 2.
  Reply WithDoubt(Status doubt) && {
    doubt_ = std::move(doubt);
    return std::move(*this);
  }

  const Status& doubt() const { return doubt_; }
  bool positive() const { return positive_; }
  std::string Text() const { return body_->Text(); }
  std::string Json() const { return body_->Json(); }

  // The result must be of this type.
  template <class Result>
  const Result& As() const {
    return dynamic_cast<const Typed<Result>&>(*body_).result;
  }

 private:
  struct Body {
    virtual ~Body() = default;
    virtual std::string Text() const = 0;
    virtual std::string Json() const = 0;
  };

  template <class Result>
  struct Typed final : Body {
    Typed(Result&& given, Renderer<Result> renderer)
        : result(std::move(given)), to_text(renderer) {}
    std::string Text() const override { return to_text(result); }
    std::string Json() const override { return ToJson(result); }

    Result result;
    Renderer<Result> to_text;
  };

  struct Plain final : Body {
    explicit Plain(std::string given) : text(std::move(given)) {}
    std::string Text() const override { return text; }
    std::string Json() const override { return text; }

    std::string text;
  };

  explicit Reply(std::unique_ptr<Body> body) : body_(std::move(body)) {}

  bool positive_ = true;
  Status doubt_;
  std::unique_ptr<Body> body_;
};

}  // namespace symdb
