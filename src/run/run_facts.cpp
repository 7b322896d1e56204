#include "run/run_facts.h"

#include <fmt/format.h>

#include <cstring>

#include "edit/values/new_uses.h"
#include "engine/unbind.h"
#include "facts/fixed_values.h"
#include "run/interpreter/interpreter.h"

namespace morph::run {
namespace {

// Every log carries the facts, and more would not make its conditions any harder to fold.
constexpr size_t kMostFixedValues = 512;

// Spells inputs as words. Whatever has a length gives it first.
class InputWords {
 public:
  template <typename... Items>
  void add(const Items&... items) {
    (add_one(items), ...);
  }
  const Words& words() const { return words_; }

 private:
  void add_one(uint64_t number) {
    words_.insert(words_.end(), {static_cast<Word>(number), static_cast<Word>(number >> 32)});
  }
  void add_one(const Slot& slot) { add(slot.set, slot.binding, slot.element); }
  void add_one(const Sampler& sampler) { add(sampler.linear, sampler.repeat); }
  void add_one(const Image& image) {
    add(image.format, image.width, image.height, image.depth, image.texels);
    if (image.levels != 1 || image.samples != 1) add(image.levels, image.samples);
  }
  void add_one(const std::vector<LocationValue>& values) {
    add(values.size());
    for (const LocationValue& value : values) words_.insert(words_.end(), value.begin(), value.end());
  }
  void add_one(const Bytes& bytes) {
    add(bytes.size());
    const size_t first = words_.size();
    words_.resize(first + (bytes.size() + sizeof(Word) - 1) / sizeof(Word));
    if (!bytes.empty()) std::memcpy(&words_[first], bytes.data(), bytes.size());
  }
  template <typename Key, typename Value>
  void add_one(const std::map<Key, Value>& entries) {
    add(entries.size());
    for (const auto& entry : entries) add(entry.first, entry.second);
  }

  Words words_;
};

// Steps that rely on these facts change what the original computes on the way to its result.
bool may_take_other_paths(const Facts& facts) {
  return !facts.livesafe_functions.ids().empty() || !facts.irrelevant_ids.ids().empty() ||
         !facts.irrelevant_pointees.ids().empty();
}

pb::FactSequence useful_facts(const State& state, Survey found) {
  pb::FactSequence facts;
  for (const Id label : found.unentered_blocks) {
    const Block block = state.module.block(label);
    if (state.analyses.reachable(block) && !state.facts.is_dead(block)) {
      facts.add_fact()->mutable_block_is_dead_fact()->set_block_id(label);
    }
  }
  std::vector<FixedValue>& values = found.fixed_values;
  std::erase_if(values, [&](FixedValue value) { return !can_gain_synonyms(state, state.module.def(value.id)); });
  for (size_t at = 0; at < values.size(); at += (values.size() - 1) / kMostFixedValues + 1) {
    pb::FactValueIsFixed& fact = *facts.add_fact()->mutable_value_is_fixed_fact();
    fact.set_value_id(values[at].id);
    assign(fact.mutable_word(), words_of_fixed(state.module.type_of(values[at].id), values[at].bits));
  }
  return facts;
}

}  // namespace

std::string hash_of_inputs(const Inputs& inputs) {
  InputWords spelt;
  spelt.add(Bytes(inputs.entry_point.begin(), inputs.entry_point.end()), inputs.groups[0], inputs.groups[1],
            inputs.groups[2], inputs.size, inputs.vertex_count, inputs.buffers, inputs.push_constants,
            inputs.specialisations, inputs.images, inputs.samplers, inputs.locations);
  if (inputs.instance_count != 1) spelt.add(inputs.instance_count);
  const Inputs usual;
  if (inputs.primitive_count != usual.primitive_count || inputs.patch_size != usual.patch_size || inputs.draws_point) {
    spelt.add(inputs.primitive_count, inputs.patch_size, inputs.draws_point);
  }
  return fmt::format("{:016x}", hash_words(spelt.words()));
}

std::optional<std::string> bind_to_run(Original& original, const Inputs& inputs) {
  State& state = original.state;
  if (may_take_other_paths(state.facts)) return "its facts make values irrelevant or functions livesafe";
  Survey found = survey(state.module, inputs);
  if (!found.doubt.empty()) return found.doubt;
  const pb::FactSequence facts = useful_facts(state, std::move(found));
  const int known = original.facts.fact_size();
  for (const pb::Fact& fact : facts.fact()) {
    if (!state.facts.add_given(state.module, fact)) *original.facts.add_fact() = fact;
  }
  if (original.facts.fact_size() == known) return "every block runs and every value varies";
  original.bound_inputs_hash = hash_of_inputs(inputs);
  return std::nullopt;
}

bool is_bound_elsewhere(const Log& log, const Inputs& inputs) {
  return is_bound(log) && log.provenance().bound_inputs_hash() != hash_of_inputs(inputs);
}

}  // namespace morph::run
