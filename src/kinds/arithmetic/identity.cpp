#include "kinds/arithmetic/identity.h"

#include <bit>

#include "analysis/operands.h"
#include "edit/values/definedness.h"
#include "edit/values/new_uses.h"
#include "ir/annotations.h"
#include "kinds/value_parts/glsl_import.h"

namespace morph::kinds::arithmetic {
namespace {

// It is read more than once, and must be the same each time.
Refusal check_other_value(const State& state, Inst value, Inst site) {
  REQUIRE_OK(check_new_operand(state, value, site));
  REQUIRE_SAFE(!state.facts.is_irrelevant(value), "operand_is_irrelevant");
  REQUIRE_SAFE(is_constant(value) || !decoration(state.module, value.id(), spv::DecorationRelaxedPrecision),
               "precision_is_relaxed");
  REQUIRE_SAFE(is_surely_defined(state, value), "undefined_value_may_cancel");
  return {};
}

Refusal check_need(const State& state, const Need& need, Inst given, Inst site) {
  if (need.is == Need::Is::Import) {
    REQUIRE(state.module.instruction_set(given.id()) == InstructionSet::Glsl, "not_the_glsl_import");
    return {};
  }
  REQUIRE(shape_of(need.is == Need::Is::Type ? Type(given) : given.type()) == need.shape, "wrong_type");
  if (need.is == Need::Is::OtherValue) return check_other_value(state, given, site);
  if (need.is == Need::Is::Constant) {
    REQUIRE(lanes_of(given) == need.lanes, "wrong_constant");
    REQUIRE(may_gain_uses(given), "value_cannot_gain_uses");
    REQUIRE_SAFE(!state.facts.is_irrelevant(given), "operand_is_irrelevant");
  }
  return {};
}

Refusal check_subject(const State& state, Inst value, std::optional<Inst> site) {
  if (site) {
    REQUIRE_OK(check_new_synonym(state, value, *site));
  } else {
    REQUIRE(!lanes_of(value).empty(), "not_a_constant");
    REQUIRE(can_gain_synonyms(state, value), "value_cannot_have_synonyms");
  }
  REQUIRE(state.analyses.traits(value.type()).is_data(), "type_is_not_data");
  return {};
}

Refusal check_lanes(const State& state, const Blueprint& blueprint, Inst value) {
  REQUIRE_SAFE(!blueprint.joins_lanes || is_surely_defined(state, value), "undefined_lane_may_spread");
  return {};
}

Expansion expansion_of(const Module& module, const Blueprint& blueprint, const Identity& identity) {
  Expansion out(identity.fresh_ids);
  const auto word_for = [&](Operand operand) -> Word {
    switch (operand.from) {
      case Operand::From::Subject:
        return identity.value;
      case Operand::From::SubjectType:
        return module.def(identity.value).type_id();
      case Operand::From::Need:
        return identity.operands[operand.index];
      case Operand::From::Line:
        return out.planned()[operand.index].result;
      default:
        return operand.index;
    }
  };
  for (const Line& line : blueprint.lines) {
    const Type type = module.type(word_for(line.type));
    Words words = line.opcode == spv::OpSpecConstant ? constant_words(type, line.bits) : Words();
    for (const Operand operand : line.operands) words.push_back(word_for(operand));
    out.add(line.opcode, type, std::move(words));
  }
  return out;
}

// Folding rules go wrong at the ends of a range, at powers of two, and at whole bytes.
uint64_t any_bits(Random& random, const Range& range) {
  const auto width = static_cast<uint32_t>(std::bit_width(range.high));
  const uint64_t power = uint64_t{1} << random.below(width);
  const uint64_t half = range.high / 2;
  const uint64_t small = random.below(17);
  const uint64_t bytes = uint64_t{8} * random.between(1, 4);
  const uint64_t any = random.next();
  uint64_t bits = random.pick({range.low, range.high, range.high - small, half, half + 1, power, power - 1, power + 1,
                               range.high - power + 1, small, small, bytes, any, any, any});
  if (bits < range.low || bits > range.high) bits = range.low + bits % (range.high - range.low + 1);
  return range.is_odd ? bits | 1 : bits;
}

Lanes any_lanes(Random& random, const std::vector<Range>& ranges) {
  const bool repeats = random.percent(60);
  Lanes lanes;
  for (const Range& range : ranges) {
    lanes.push_back(repeats && !lanes.empty() && range.contains(lanes[0]) ? lanes[0] : any_bits(random, range));
  }
  return lanes;
}

Id need_shape(Proposer& p, Shape shape) {
  if (shape.is_int()) return p.need_vector_type(p.need_int_type(shape.width, shape.sort == Sort::Signed), shape.lanes);
  return p.need_vector_type(shape.sort == Sort::Bool ? p.need_bool_type() : p.need_float_type(shape.width),
                            shape.lanes);
}

Id need_constant(Proposer& p, Shape shape, const Lanes& lanes) {
  const Id scalar = need_shape(p, shape.scalar());
  Ids parts;
  for (const uint64_t bits : lanes) parts.push_back(p.need_scalar(scalar, bits));
  return shape.lanes == 1 ? parts[0] : p.need_composite(need_shape(p, shape), parts);
}

Id any_other_value(Proposer& p, Shape shape, const Subject& subject) {
  const Inst found = p.value_of_type(subject.site, subject.value.type_id(), [&](Inst value) {
    return value != subject.value && (!is_constant(value) || p.random.percent(20)) &&
           !check_other_value(p.state, value, subject.site);
  });
  if (found) return found.id();
  return need_constant(p, shape, any_lanes(p.random, std::vector(shape.lanes, Range{0, width_mask(shape.width)})));
}

Id supply(Proposer& p, const Need& need, const Subject& subject) {
  switch (need.is) {
    case Need::Is::Type:
      return need_shape(p, need.shape);
    case Need::Is::Constant:
      return need_constant(p, need.shape, need.lanes);
    case Need::Is::Import:
      return need_glsl_import(p);
    default:
      return any_other_value(p, need.shape, subject);
  }
}

Identity prepare(Proposer& p, const Blueprint& blueprint, uint32_t form, const Subject& subject, Shape other_type) {
  Identity identity{subject.value.id(), form};
  if (other_type.width != 0) identity.other_type = need_shape(p, other_type);
  for (const Need& need : blueprint.needs) identity.operands.push_back(supply(p, need, subject));
  assign(&identity.fresh_ids, p.fresh(blueprint.lines.size()));
  return identity;
}

}  // namespace

Checked<IdentityPlan> check_identity(const State& state, Forms forms, const Identity& identity,
                                     std::optional<Inst> site) {
  const Module& module = state.module;
  const Inst value = module.def(identity.value);
  REQUIRE_OK(check_subject(state, value, site));
  REQUIRE(identity.form < forms.size(), "no_such_form");
  const auto given = [&](size_t need) {
    return module.def(need < identity.operands.size() ? identity.operands[need] : 0);
  };
  const Setting setting{shape_of(value.type()), shape_of(module.type(identity.other_type)),
                        site ? Lanes() : lanes_of(value)};
  const Checked<Blueprint> drawn =
      draw_up(module, forms[identity.form], setting,
              [&](size_t need, const std::vector<Range>& /*ranges*/) { return lanes_of(given(need)); });
  REQUIRE_OK(drawn.refusal);
  const Blueprint& blueprint = drawn.plan;
  REQUIRE(identity.operands.size() == blueprint.needs.size(), "wrong_count");
  for (size_t i = 0; i < blueprint.needs.size(); ++i) {
    REQUIRE_OK(check_need(state, blueprint.needs[i], given(i), site.value_or(Inst())));
  }
  REQUIRE_OK(check_lanes(state, blueprint, value));
  IdentityPlan plan{site.value_or(Inst()), expansion_of(module, blueprint, identity)};
  REQUIRE(plan.expansion.uses_every_id(), "wrong_number_of_fresh_ids");
  return plan;
}

void apply_identity(State& state, Id value, const IdentityPlan& plan) {
  const Position position = plan.site ? Position::before(plan.site) : Position::end_of(Section::Globals);
  state.facts.add_synonym(state.module, value, plan.expansion.emit_at(state.module, position));
}

std::optional<IdentityProposal> propose_identity(Proposer& p, Forms forms, const Wish& wish) {
  constexpr int kFormsTried = 4;
  constexpr size_t kRoomForAForm = 24;
  if (!p.has_room(kRoomForAForm)) return std::nullopt;
  uint32_t form = p.random.below(forms.size());
  const Subject subject = any_subject(p, [&](Inst value) {
    const Shape shape = shape_of(value.type());
    return takes_subject(forms[form], shape) && shape.width != wish.other_type.width &&
           (!wish.specialises || !lanes_of(value).empty());
  });
  if (!subject.value) return std::nullopt;
  const Setting setting{shape_of(subject.value.type()), wish.other_type,
                        wish.specialises ? lanes_of(subject.value) : Lanes()};
  const Chooser choose = [&](size_t /*need*/, const std::vector<Range>& ranges) { return any_lanes(p.random, ranges); };
  for (int i = 0; i < kFormsTried; ++i, form = p.random.below(forms.size())) {
    const Checked<Blueprint> drawn = draw_up(p.module, forms[form], setting, choose);
    if (drawn.refusal || check_lanes(p.state, drawn.plan, subject.value)) continue;
    if (drawn.plan.mixes_signedness && !p.options.mix_signedness) continue;
    return IdentityProposal{subject, prepare(p, drawn.plan, form, subject, wish.other_type)};
  }
  return std::nullopt;
}

}  // namespace morph::kinds::arithmetic
