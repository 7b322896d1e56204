#include "run/comparison/cause.h"

#include <utility>

namespace morph::run {
namespace {

constexpr std::pair<std::string_view, std::string_view> kCauseTexts[] = {
#define CAUSE(enumerator, name, words) {name, words},
#include "run/comparison/causes.def"
#undef CAUSE
};

}  // namespace

std::string_view cause_name(Cause cause) { return kCauseTexts[static_cast<size_t>(cause)].first; }

std::string_view cause_words(Cause cause) { return kCauseTexts[static_cast<size_t>(cause)].second; }

}  // namespace morph::run
