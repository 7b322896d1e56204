#include "kinds/sampler.h"

#include <algorithm>
#include <utility>

#include "ir/opcodes.h"

namespace morph {
namespace {

constexpr int kSampleTries = 12;
constexpr size_t kRecentWindow = 48;
constexpr uint32_t kRecentPercent = 25;
constexpr uint32_t kModestScalars = 64;

uint64_t type_key(Function function, Id type) { return uint64_t{function.index()} << 32 | type; }

bool accepts(const Sampler::Filter& accept, Inst inst) { return !accept || accept(inst); }

}  // namespace

Sampler::Sampler(const State& sampled, Random& source)
    : state(sampled), module(sampled.module), facts(sampled.facts), random(source) {
  filed_.resize(module.inst_rows());
  for (uint32_t index = 1; index < module.inst_rows(); ++index) file(Inst(&module, InstHandle{index}));
}

void Sampler::note_changes() {
  filed_.resize(module.inst_rows());
  for (const InstHandle handle : module.journal()) file(Inst(&module, handle));
  // A few are enough, or one large step would be all that is recent.
  for (size_t i = 0; i < std::min<size_t>(module.journal().size(), 4); ++i) {
    const Inst inst = draw(module.journal());
    if (inst.block()) recent_.push_back(inst.handle());
  }
}

Sampler::Scope& Sampler::scope(Function function) {
  if (scopes_.size() < module.function_rows()) scopes_.resize(module.function_rows());
  return scopes_[function.index()];
}

void Sampler::file(Inst inst) {
  if (inst.is_erased()) return;
  const Filed now{inst.function().handle(), inst.type_id(), inst.opcode()};
  const Filed before = std::exchange(filed_[inst.index()], now);
  if (before.opcode != now.opcode) by_opcode_[now.opcode].push_back(inst.handle());
  if (before.opcode == spv::OpMax) {
    if (inst.block() && !inst.is(spv::OpLabel) && !is_debug_info(inst)) body_.push_back(inst.handle());
    if (Type(inst)) types_.push_back(inst.handle());
  }
  if ((before.function == now.function && before.type == now.type) || !is_value(inst)) return;
  by_type_[type_key(inst.function(), now.type)].push_back(inst.handle());
  Scope& own = scope(inst.function());
  (inst.type().is_pointer() ? own.pointers : own.values).push_back(inst.handle());
}

Inst Sampler::draw_recent() {
  if (recent_.empty()) return {};
  return {&module, recent_[recent_.size() - 1 - random.below(std::min(recent_.size(), kRecentWindow))]};
}

// Donated code can dwarf the shader, and a wrong result can only come from code that runs.
bool Sampler::passed_over_as_dead(Inst inst) { return facts.is_dead(inst.block()) && random.percent(60); }

Inst Sampler::any_inst(const Filter& accept) {
  for (int i = 0; i < kSampleTries; ++i) {
    const Inst inst = random.percent(kRecentPercent) ? draw_recent() : draw(body_);
    if (inst.block() && !inst.is(spv::OpLabel) && !passed_over_as_dead(inst) && accepts(accept, inst)) return inst;
  }
  return {};
}

Inst Sampler::any_inst(std::initializer_list<spv::Op> opcodes, const Filter& accept) {
  std::vector<const Pool*> pools;
  size_t total = 0;
  for (const spv::Op opcode : opcodes) {
    const auto found = by_opcode_.find(opcode);
    if (found == by_opcode_.end()) continue;
    pools.push_back(&found->second);
    total += found->second.size();
  }
  const auto draw_from_pools = [&] {
    size_t at = random.below(total);
    size_t pool = 0;
    while (at >= pools[pool]->size()) at -= pools[pool++]->size();
    return Inst(&module, (*pools[pool])[at]);
  };
  for (int i = 0; i < kSampleTries && total != 0; ++i) {
    const Inst inst = i == 0 ? draw_recent() : draw_from_pools();
    if (inst.is_erased() || std::ranges::find(opcodes, inst.opcode()) == opcodes.end()) continue;
    if ((i > kSampleTries / 2 || !passed_over_as_dead(inst)) && accepts(accept, inst)) return inst;
  }
  return {};
}

Inst Sampler::any_site() {
  return any_inst([&](Inst inst) { return can_insert_before(inst) && state.analyses.reachable(inst.block()); });
}

Inst Sampler::site_after(Inst def) {
  if (def.is_global()) return any_site();
  Inst site = def;
  if (!def.block() || def.is(spv::OpVariable)) {
    // It is available all over its function, and there may be thousands of variables to walk past.
    const Inst anywhere = any_site();
    if (anywhere.function() == def.function()) return anywhere;
    const Block entry = def.function().entry();
    site = entry.exit().previous();
  }
  Inst best;
  for (uint32_t distance = random.below(12) + 1; site && (distance > 0 || !best); distance -= distance > 0 ? 1 : 0) {
    if (site.next()) {
      site = site.next();
    } else {
      const std::vector<Block> successors = site.block().successors();
      if (successors.empty() || distance == 0) break;
      site = random.pick(successors).first();
    }
    if (can_insert_before(site) && state.analyses.available_before(def, site)) best = site;
  }
  return best;
}

Block Sampler::any_block() { return (random.coin() ? any_inst() : any_inst({spv::OpLabel})).block(); }

Block Sampler::any_dead_block() {
  return facts.dead_blocks.ids().empty() ? Block() : module.block(random.pick(facts.dead_blocks.ids()));
}

Function Sampler::any_function() {
  return any_inst({spv::OpFunction}, [](Inst inst) { return static_cast<bool>(inst.function().entry()); }).function();
}

Type Sampler::any_type(const Filter& accept) {
  for (int i = 0; i < 2 * kSampleTries; ++i) {
    const Type type(draw(types_));
    if (type && accept(type)) return type;
  }
  return {};
}

Type Sampler::any_material_type() {
  return any_type([&](Inst type) {
    const TypeTraits traits = state.analyses.traits(Type(type));
    return traits.is_material() && traits.scalars != 0 && traits.scalars <= kModestScalars && traits.depth <= 6;
  });
}

Use Sampler::any_use(Id id) {
  // Among the newest few, since a constant can have thousands.
  Use picked;
  uint32_t seen = 0;
  for (const Use use : module.uses(id)) {
    if (use.inst().block() && random.below(++seen) == 0) picked = use;
    if (seen == 32) break;
  }
  return picked;
}

Inst Sampler::nearby(Inst site) {
  for (uint32_t distance = random.below(10) + 1; site && distance > 0; --distance) {
    const Block block = site.block();
    site = site.previous() ? site.previous() : state.analyses.flow(block).immediate_dominator(block).terminator();
  }
  return site;
}

bool Sampler::usable(Inst value, Inst site, const Filter& accept) const {
  if (!is_value(value)) return false;
  const Type type = value.type();
  if (type.is(spv::OpTypeSampledImage) || (type.is_pointer() && value.is(spv::OpUndef, spv::OpConstantNull))) {
    return false;
  }
  return state.analyses.available_before(value, site) && accepts(accept, value);
}

Inst Sampler::any_value(Inst site, const Filter& accept) {
  for (int i = 0; site && i < 2 * kSampleTries; ++i) {
    const uint32_t source = random.below(10);
    const Inst value = source < 5 ? nearby(site) : draw(scope(source < 8 ? site.function() : Function()).values);
    if (usable(value, site, accept)) return value;
  }
  return {};
}

Inst Sampler::any_pointer(Inst site, const Filter& accept) {
  for (int i = 0; site && i < 2 * kSampleTries; ++i) {
    const Inst value = draw(scope(random.percent(65) ? site.function() : Function()).pointers);
    if (usable(value, site, accept)) return value;
  }
  return {};
}

Inst Sampler::value_of_type(Inst site, Id type, const Filter& accept) {
  const bool local_first = random.percent(80);
  for (const bool local : {local_first, !local_first}) {
    const auto pool = by_type_.find(type_key(local ? site.function() : Function(), type));
    if (pool == by_type_.end()) continue;
    for (size_t i = 0; i < std::min<size_t>(kSampleTries, 2 * pool->second.size()); ++i) {
      const Inst value = draw(pool->second);
      if (value.type_id() == type && usable(value, site, accept)) return value;
    }
  }
  return {};
}

}  // namespace morph
