#pragma once

#include <type_traits>

#include "edit/fresh_ids.h"
#include "edit/refusal.h"
#include "edit/state.h"
#include "ir/builder.h"
#include "ir/constants.h"
#include "ir/opcodes.h"
#include "log/descriptors.h"

namespace morph {

class Proposer;

struct KindInfo {
  // One sentence each: what a step does, and why the result stays the same.
  const char* summary;
  const char* why_safe;
  // One step in plain words. {field} is a number or a descriptor, {%field} an id or a list of ids, {op:field} an
  // opcode, {StorageClass:field} an enumerant of that operand kind, and {field?yes|no} picks by a flag.
  const char* sentence;
  // It only prepares the ground for other steps, so it says nothing about which bug was hit.
  bool prepares = false;
  // Otherwise a step is refused unless all of its fresh ids are fresh and different.
  bool checks_own_fresh_ids = false;

  // Makes one attempt at one place, in time that does not grow with the module. It submits steps and never edits.
  void (*propose)(Proposer&) = nullptr;
  // How often it is tried, relative to other kinds.
  uint32_t weight = 10;
  // The kinds that find new work in what this one leaves, separated by spaces.
  const char* follow_ups = "";
};

struct Kind {
  KindInfo info;
  // Both take the kind's own message.
  Refusal (*attempt)(State&, const google::protobuf::Message&);
  Ids (*fresh_ids)(const google::protobuf::Message&);
};

namespace detail {

template <typename Plan, typename Step>
Step step_of(Checked<Plan> (*check)(const State&, const Step&));

template <auto check>
using StepOf = decltype(step_of(check));

template <auto check, auto fresh_ids>
Ids list_fresh_ids(const google::protobuf::Message& message) {
  const auto& step = static_cast<const StepOf<check>&>(message);
  if constexpr (!std::is_null_pointer_v<decltype(fresh_ids)>) {
    return fresh_ids(step);
  } else if constexpr (requires { step.fresh_id(); }) {
    return {step.fresh_id()};
  } else {
    return {};
  }
}

template <auto check, auto apply>
Refusal attempt(State& state, const google::protobuf::Message& message) {
  const auto& step = static_cast<const StepOf<check>&>(message);
  auto checked = check(state, step);
  if (checked.refusal) return checked.refusal;
  if constexpr (std::is_same_v<decltype(checked.plan), Nothing>) {
    apply(state, step);
  } else {
    apply(state, step, checked.plan);
  }
  return {};
}

}  // namespace detail

// Makes a kind from its file's functions:
//   Checked<Plan> check(const State&, const Step&);   total: no record, however wrong, crashes it
//   void apply(State&, const Step&, const Plan&);     cannot fail; has no Plan if check gives Checked<>
//   Ids fresh_ids(const Step&);                       every id that it may define; by default its fresh_id field
template <auto check, auto apply, auto fresh_ids = nullptr>
constexpr Kind define_kind(const KindInfo& info) {
  return {info, detail::attempt<check, apply>, detail::list_fresh_ids<check, fresh_ids>};
}

}  // namespace morph
