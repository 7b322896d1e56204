#include "run/input_sets.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/limits.h"
#include "run/inputs/inputs_file.h"
#include "run/inputs/repairs.h"
#include "run/run_facts.h"

namespace morph::run {
namespace {

constexpr uint32_t kUsualSets = 8;
constexpr uint32_t kSetsTriedForBlocks = 8;
constexpr uint32_t kMostRunsOfRepair = 40;
// For one shader, over all its runs. A byte of input counts as two steps.
constexpr uint64_t kMostSteps = uint64_t{1} << 24;
constexpr uint64_t kLeastFuelOfRetry = uint64_t{1} << 19;

Style style_number(uint32_t number, const Style& first) {
  Style style = first;
  style.number = number;
  style.exceptions.clear();
  const auto draw = [&](Values integers, Values floats) {
    std::tie(style.integers, style.floats) = std::pair(integers, floats);
  };
  using enum Values;
  draw(number % 2 == 0 ? Mixed : Constants, number % 2 == 0 ? Mixed : Constants);
  if (number == 1) draw(Signed, Signed);
  if (number == 2) draw(Wide, Wide);
  if (number == 3) draw(Boundary, Boundary);
  if (number == 4) draw(Large, Positive);
  if (number == 7) draw(Small, Small);
  if (number == 1) std::tie(style.groups, style.instances) = std::pair(std::array{2U, 1U, 1U}, 2U);
  if (number == 4) std::tie(style.groups, style.instances) = std::pair(std::array{2U, 2U, 2U}, 3U);
  style.has_mip_chains = number == 1 || number == 5 || number == 6;
  style.filters_linearly = number == 4 || number == 6;
  style.has_equal_corners = number == 3 || number == 7;
  style.aliases_addresses = number == 3 || number == 5 || number == 7;
  return style;
}

struct Attempt {
  Style style;
  std::string hash;
  std::vector<InputField> fields;
  // Without its outputs.
  Outcome outcome;
  bool is_usable = false;

  // A run that goes on for longer has got past what stopped the other.
  auto progress() const {
    return std::tuple(is_usable, outcome.status == Status::Result, outcome.cause != Cause::Fuel,
                      outcome.status == Status::Result || outcome.cause == Cause::Fuel ? 0 : outcome.trace.steps);
  }
};

class SetChooser {
 public:
  SetChooser(const Module& module, const InputBasis& basis, const Claims* claims)
      : module_(module), basis_(basis), claims_(claims) {}

  std::vector<Style> choose(size_t most) {
    const Attempt plain = attempt(basis_.options.style, kMostFuelOfOriginal);
    if (plain.outcome.cause != Cause::Fuel) fuel_ = std::clamp(32 * plain.outcome.trace.steps, fuel_, kMostSteps);
    const Attempt first = repaired(plain);
    keep_if_new(first, /*needs_new_block=*/false);
    // No inputs can mend what the interpreter lacks.
    const bool is_hopeless =
        first.outcome.cause == Cause::NotModelled && first.outcome.trace.entered_blocks.size() <= 1;
    size_t blocks = 0;
    for (const Function function : module_.functions()) blocks += function.block_count();
    for (uint32_t number = 1; number < kUsualSets + kSetsTriedForBlocks && !is_hopeless && spent_ < kMostSteps;
         ++number) {
      if (chosen_.size() >= most) break;
      if (number >= kUsualSets && (entered_.size() == blocks || chosen_.empty())) break;
      const std::optional<Attempt> other = try_attempt(style_number(number, first.style));
      if (!other) continue;
      // The user's file leaves nothing to vary.
      if (basis_.text && number == 2 && other->hash == plain.hash) break;
      keep_if_new(repaired(*other, &first.style), number >= kUsualSets);
    }
    return chosen_.empty() ? std::vector{basis_.options.style} : chosen_;
  }

 private:
  Attempt attempt(const Style& style, uint64_t fuel) {
    Attempt tried{style};
    const Inputs inputs = basis_.in_style(module_, style, &tried.fields);
    tried.hash = hash_of_inputs(inputs);
    tried.outcome = interpret(module_, inputs,
                              {.fuel = fuel,
                               .claims = claims_,
                               .subject = Subject::Original,
                               .device = kInterpreterDevice,
                               .notes_blocks = true});
    spent_ += tried.outcome.trace.steps + 2 * inputs.bytes() + module_.size();
    tried.is_usable =
        compare(tried.outcome, tried.outcome, inputs, Strictness::WithinBounds).verdict == Comparison::Verdict::Same;
    tried.outcome.outputs.clear();
    return tried;
  }

  // Nothing if the inputs would pass their limit.
  std::optional<Attempt> try_attempt(const Style& style) {
    try {
      return attempt(style, fuel_);
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  Attempt repaired(Attempt best, const Style* known_good = nullptr) {
    uint32_t runs = 0;
    for (bool has_improved = true; has_improved && !best.is_usable;) {
      has_improved = false;
      for (const Style& style : repairs_of(best.style, best.outcome.cause, best.fields, known_good)) {
        if (++runs > kMostRunsOfRepair || spent_ > kMostSteps + kMostFuelOfOriginal * (chosen_.empty() ? 1 : 0))
          return best;
        std::optional<Attempt> other = try_attempt(style);
        has_improved = other && other->progress() > best.progress();
        if (!has_improved) continue;
        best = std::move(*other);
        break;
      }
    }
    return best;
  }

  void keep_if_new(const Attempt& tried, bool needs_new_block) {
    if (!tried.is_usable || !hashes_.insert(tried.hash).second) return;
    const size_t known = entered_.size();
    entered_.insert(tried.outcome.trace.entered_blocks.begin(), tried.outcome.trace.entered_blocks.end());
    if (!needs_new_block || entered_.size() > known) chosen_.push_back(tried.style);
  }

  const Module& module_;
  const InputBasis& basis_;
  const Claims* claims_;
  uint64_t fuel_ = kLeastFuelOfRetry;
  uint64_t spent_ = 0;
  std::vector<Style> chosen_;
  std::set<std::string> hashes_;
  std::set<Id> entered_;
};

}  // namespace

Inputs InputBasis::in_style(const Module& module, const Style& style, std::vector<InputField>* fields) const {
  InputOptions styled = options;
  styled.style = style;
  styled.fields = fields;
  return text ? parse_inputs(*text, name, module, styled).inputs : make_inputs(module, styled);
}

Outcome interpret_original(const Module& module, const Inputs& inputs, DeviceChoices device) {
  return interpret(module, inputs, {.fuel = kMostFuelOfOriginal, .subject = Subject::Original, .device = device});
}

std::vector<Style> choose_input_sets(const Module& module, const InputBasis& basis, const Claims* claims, size_t most) {
  return SetChooser(module, basis, claims).choose(most);
}

}  // namespace morph::run
