#pragma once

#include <map>
#include <optional>
#include <string>

#include "facts/id_set.h"
#include "facts/synonyms.h"
#include "facts/uniforms.h"

namespace morph {

// All that steps tell each other.
struct Facts {
  // Never entered.
  IdSet dead_blocks;
  // Safe to call from anywhere, with irrelevant pointees for its pointer arguments.
  IdSet livesafe_functions;
  // Any other value of its type would give the shader the same result. See is_irrelevant().
  IdSet irrelevant_ids;
  // The same, for what a pointer points to.
  IdSet irrelevant_pointees;
  // Scalars that have the same words whenever their instruction runs.
  std::map<Id, Words> fixed_values;
  UniformFacts uniforms;
  Synonyms synonyms;

  bool is_dead(Block block) const { return dead_blocks.contains(block.id()); }
  bool is_livesafe(Function function) const { return livesafe_functions.contains(function.id()); }
  // Marked so, or not a pointer and defined in a dead block.
  bool is_irrelevant(Inst value) const {
    return irrelevant_ids.contains(value.id()) ||
           (value.type_id() != 0 && is_dead(value.block()) && !value.type().is_pointer());
  }
  // Whether it holds one value that matters: it is neither irrelevant, nor undefined, nor a null pointer.
  bool can_have_synonyms(Inst value) const;

  // These record nothing if an id cannot have synonyms.
  void add_synonym(const Module& module, const Part& a, const Part& b);
  void add_equation(const Module& module, const Equation& equation);

  // For an id that is no longer defined, so that a later definition starts clean.
  void forget(Id id);

  // A fact from a file. Says why it cannot hold, or records it.
  std::optional<std::string> add_given(const Module& module, const pb::Fact& fact);
};

}  // namespace morph
