#pragma once

#include <optional>

#include "edit/values/expansion.h"
#include "kinds/arithmetic/blueprint.h"
#include "kinds/value_parts/synonym_steps.h"

// The frame of the kinds that make a synonym by one of a list of forms.
namespace morph::kinds::arithmetic {

// What such a step names.
struct Identity {
  Id value = 0;
  uint32_t form = 0;
  // One for each of the blueprint's needs.
  Ids operands;
  RepeatedWords fresh_ids;
  Id other_type = 0;
};

struct IdentityPlan {
  Inst site;
  Expansion expansion;
};

// Without a site, the value is a constant and the expansion declares specialisation constants.
Checked<IdentityPlan> check_identity(const State& state, Forms forms, const Identity& identity,
                                     std::optional<Inst> site);
void apply_identity(State& state, Id value, const IdentityPlan& plan);

struct IdentityProposal {
  Subject subject;
  Identity identity;
};

// What a kind asks of its subject and its forms.
struct Wish {
  bool specialises = false;
  Shape other_type;
};

// Picks a subject, a form and its parameters, and declares what they need.
std::optional<IdentityProposal> propose_identity(Proposer& p, Forms forms, const Wish& wish);

template <typename Step>
constexpr bool kSpecialises = requires(Step step) {
  step.constant_id();
};
template <typename Step>
constexpr bool kNamesType = requires(Step step) {
  step.type_id();
};

// The functions of one such kind. The fields of its message say whether it specialises, or converts to another type.
template <typename Step, const auto& kForms>
struct IdentityKind {
  static Id value_of(const Step& step) {
    if constexpr (kSpecialises<Step>) {
      return step.constant_id();
    } else {
      return step.value_id();
    }
  }

  static Checked<IdentityPlan> check(const State& state, const Step& step) {
    Identity identity{value_of(step), step.form(), to_words(step.operand_ids()), step.fresh_ids()};
    std::optional<Inst> site;
    if constexpr (!kSpecialises<Step>) site = find_inst(state.module, step.insert_before());
    if constexpr (kNamesType<Step>) {
      identity.other_type = step.type_id();
      const Type type = state.module.type(step.type_id());
      REQUIRE(type.is_int() && state.analyses.traits(type).is_data(), "wrong_type");
    }
    return check_identity(state, kForms, identity, site);
  }

  static void apply(State& state, const Step& step, const IdentityPlan& plan) {
    apply_identity(state, value_of(step), plan);
  }

  static Ids fresh_ids(const Step& step) { return to_words(step.fresh_ids()); }

  static void propose_with(Proposer& p, Shape other_type) {
    const std::optional<IdentityProposal> proposal = propose_identity(p, kForms, {kSpecialises<Step>, other_type});
    if (!proposal) return;
    const Identity& identity = proposal->identity;
    Step step;
    if constexpr (kSpecialises<Step>) {
      step.set_constant_id(identity.value);
    } else {
      step.set_value_id(identity.value);
      *step.mutable_insert_before() = describe(proposal->subject.site);
    }
    if constexpr (kNamesType<Step>) step.set_type_id(identity.other_type);
    step.set_form(identity.form);
    assign(step.mutable_operand_ids(), identity.operands);
    *step.mutable_fresh_ids() = identity.fresh_ids;
    if (p.submit(step)) submit_replacement(p, proposal->subject.use, *identity.fresh_ids.rbegin());
  }

  static void propose(Proposer& p) { propose_with(p, {}); }

  static constexpr Kind define(KindInfo info) {
    if (info.propose == nullptr) info.propose = propose;
    return define_kind<check, apply, fresh_ids>(info);
  }
};

}  // namespace morph::kinds::arithmetic
