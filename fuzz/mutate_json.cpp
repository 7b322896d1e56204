#include <nlohmann/json.hpp>

#include "base/error.h"
#include "mutations.h"

namespace morph::fuzz {
namespace {

using Json = nlohmann::json;

std::vector<Json*> values_in(Json& root) {
  std::vector<Json*> values = {&root};
  for (size_t at = 0; at < values.size(); ++at) {
    if (!values[at]->is_structured()) continue;
    for (Json& member : *values[at]) values.push_back(&member);
  }
  return values;
}

void change_member(Json& parent, const Json& other, Random& random) {
  const auto member = std::next(parent.begin(), random.below(parent.size()));
  if (random.coin()) return void(parent.erase(member));
  if (parent.is_array()) return parent.push_back(Json(*member));
  if (other.is_object()) parent.update(Json(other));
}

}  // namespace

std::string mutated_json(const std::string& text, Random& random) {
  static const Json kOddValues =
      Json::parse(R"([null, true, [], {}, [[]], "", "../up", "<b>&\u0000\u001b[1m\n\"'", "0x",
      "0xffffffffffffffff", -1, 0.5, -1e308, 1e308, 4294967296, 18446744073709551615, -9223372036854775808])");
  Json root = Json::parse(text, nullptr, false);
  if (root.is_discarded()) fail("not JSON");
  const std::vector<Json*> values = values_in(root);
  Json& value = *random.pick(values);
  const Json other = *random.pick(values);
  if (value.is_number() && random.percent(70)) {
    value = mutated_number(value.is_number_unsigned() ? value.get<Word>() : 0, random);
  } else if (value.is_structured() && !value.empty() && random.percent(70)) {
    change_member(value, other, random);
  } else {
    value = random.coin() ? other : kOddValues[random.below(kOddValues.size())];
  }
  return root.dump();
}

}  // namespace morph::fuzz
