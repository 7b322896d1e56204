#include "kinds/registry.h"

#include <algorithm>

#include "kinds/proposer.h"

namespace morph {

#define KIND(number, name, Name)                                                                                  \
  namespace kinds::name {                                                                                         \
  extern const Kind kKind;                                                                                        \
  }                                                                                                               \
  static pb::Transformation##Name* field_for(pb::Transformation& step, const pb::Transformation##Name& /*tag*/) { \
    return step.mutable_##name();                                                                                 \
  }
#include "kinds/kinds.def"
#undef KIND

template <typename Step>
pb::Transformation as_transformation(Step& step) {
  pb::Transformation wrapped;
  field_for(wrapped, step)->Swap(&step);
  return wrapped;
}

#define KIND(number, name, Name) template pb::Transformation as_transformation(pb::Transformation##Name&);
#include "kinds/kinds.def"
#undef KIND

namespace {

enum KindIndex : uint8_t {
#define KIND(number, name, Name) k##Name##Index,
#include "kinds/kinds.def"
#undef KIND
};

constexpr RegisteredKind kRegisteredKinds[] = {
#define KIND(number, name, Name)       \
  {#name, number, &kinds::name::kKind, \
   [](const pb::Transformation& step) -> const google::protobuf::Message& { return step.name(); }},
#include "kinds/kinds.def"
#undef KIND
};

}  // namespace

std::span<const RegisteredKind> all_kinds() { return kRegisteredKinds; }

size_t RegisteredKind::index() const { return static_cast<size_t>(this - kRegisteredKinds); }

const RegisteredKind* kind_named(std::string_view name) {
  const auto* found = std::ranges::find(kRegisteredKinds, name, &RegisteredKind::name);
  return found == std::end(kRegisteredKinds) ? nullptr : found;
}

const RegisteredKind* kind_of(const pb::Transformation& step) {
  switch (static_cast<int>(step.transformation_case())) {
#define KIND(number, name, Name) \
  case number:                   \
    return &kRegisteredKinds[k##Name##Index];
#include "kinds/kinds.def"
#undef KIND
    default:
      return nullptr;
  }
}

Ids fresh_ids_of(const pb::Transformation& step) {
  const RegisteredKind* entry = kind_of(step);
  return entry == nullptr ? Ids() : entry->kind->fresh_ids(entry->message(step));
}

Refusal apply_step(State& state, const pb::Transformation& step) {
  state.module.clear_journal();
  state.warnings.clear();
  const RegisteredKind* entry = kind_of(step);
  REQUIRE(entry != nullptr, "unknown_kind");
  REQUIRE(entry->kind->info.checks_own_fresh_ids || are_fresh(state.module, fresh_ids_of(step)), "id_not_fresh");
  REQUIRE_OK(entry->kind->attempt(state, entry->message(step)));
  for (const Id id : state.module.undefined_ids()) {
    if (!state.module.def(id)) state.facts.forget(id);
  }
  // An instruction that was rewritten, such as a phi with a new edge, may compute what no run has seen.
  for (const InstHandle handle : state.module.journal())
    state.facts.fixed_values.erase(Inst(&state.module, handle).id());
  return {};
}

}  // namespace morph
