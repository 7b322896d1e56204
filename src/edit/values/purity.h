#pragma once

#include <algorithm>

#include "analysis/calls.h"

namespace morph {

// Whether the function, or one that calls it, is declared Pure or Const.
inline bool is_promised_pure(Function function) {
  return std::ranges::any_of(with_callers(function), [](Function caller) {
    return (caller.inst()[0] & (spv::FunctionControlPureMask | spv::FunctionControlConstMask)) != 0;
  });
}

}  // namespace morph
