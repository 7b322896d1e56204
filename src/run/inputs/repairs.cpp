#include "run/inputs/repairs.h"

#include <algorithm>
#include <span>

namespace morph::run {
namespace {

constexpr uint32_t kMostRoom = 64;
// More fields than this are changed in as many groups.
constexpr size_t kMostGroups = 6;

// For integers.
std::vector<Values> cures_for(Cause cause) {
  using enum Values;
  // clang-format off
  switch (cause) {
    case Cause::Divisor: return {Positive, Large};
    case Cause::Index:
    case Cause::BufferEnd:
    case Cause::Texel: return {Zero, One, Large};
    case Cause::Race:
    case Cause::PossibleRace: return {Counting, Large, One};
    case Cause::NonUniform:
    case Cause::Fuel: return {One, Zero};
    case Cause::NotModelled:
    case Cause::NotSupplied:
    case Cause::Limit: return {};
    default: return {Large, One, Zero};
  }
  // clang-format on
}

class Repairs {
 public:
  explicit Repairs(const Style& style) : style_(style) {}

  template <typename Change>
  void add(Change change) {
    Style changed = style_;
    change(changed);
    if (changed != style_ && std::ranges::count(styles_, changed) == 0) styles_.push_back(std::move(changed));
  }

  // For each group of the fields, and then for all.
  template <typename Choose>
  void add_for_fields(std::vector<InputField> fields, Choose choose) {
    std::erase_if(fields, [&](InputField field) { return style_.values_of(field) == choose(field); });
    const auto add_for = [&](std::span<const InputField> some) {
      add([&](Style& style) {
        for (const InputField field : some) style.exceptions[field] = choose(field);
      });
    };
    const size_t size = (fields.size() + kMostGroups - 1) / kMostGroups;
    for (size_t first = 0; first < fields.size(); first += size) {
      add_for(std::span(fields).subspan(first, std::min(size, fields.size() - first)));
    }
    add_for(fields);
  }

  std::vector<Style> styles() { return std::move(styles_); }

 private:
  const Style& style_;
  std::vector<Style> styles_;
};

void add_smaller_launches(Repairs& repairs) {
  repairs.add([](Style& style) { style.groups[2] = 1; });
  repairs.add([](Style& style) { style.groups[1] = style.groups[2] = 1; });
  repairs.add([](Style& style) { std::tie(style.groups, style.instances) = std::pair(std::array{1U, 1U, 1U}, 1U); });
}

}  // namespace

std::vector<Style> repairs_of(const Style& style, Cause cause, const std::vector<InputField>& fields,
                              const Style* known_good) {
  Repairs repairs(style);
  std::vector<InputField> integers;
  std::vector<InputField> floats;
  for (const InputField field : fields) (field.is_integer ? integers : floats).push_back(field);
  if (cause == Cause::BufferEnd || cause == Cause::Texel || cause == Cause::Index) {
    for (const uint32_t factor : {4U, kMostRoom}) {
      repairs.add([&](Style& changed) { changed.room = std::min(style.room * factor, kMostRoom); });
    }
  }
  if (cause == Cause::Texel) repairs.add([](Style& changed) { changed.has_mip_chains = true; });
  repairs.add([](Style& changed) { changed.aliases_addresses = false; });
  add_smaller_launches(repairs);
  if (known_good != nullptr) {
    const auto good = [&](InputField field) { return known_good->values_of(field); };
    if (cause != Cause::None) repairs.add_for_fields(integers, good);
    repairs.add_for_fields(floats, good);
    repairs.add([&](Style& changed) { changed.has_mip_chains = known_good->has_mip_chains; });
    repairs.add([&](Style& changed) {
      for (const InputField field : fields) changed.exceptions[field] = good(field);
      changed.keeps_default_constants = true;
    });
  }
  for (const Values values : cures_for(cause)) repairs.add_for_fields(integers, [&](InputField) { return values; });
  if (known_good == nullptr && !cures_for(cause).empty()) {
    for (const Values values : {Values::Positive, Values::Zero}) {
      repairs.add([&](Style& changed) { changed.floats = values; });
    }
  }
  return repairs.styles();
}

}  // namespace morph::run
