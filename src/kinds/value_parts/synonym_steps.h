#pragma once

#include "kinds/proposer.h"

// Steps that several proposers of synonyms submit. Those that define a value give its id, or 0 if they are refused.
namespace morph::kinds {

// Where a proposer builds a synonym, and of what. One that nothing uses is removed by a compiler's first pass, so
// most are built for an operand, and take its place.
struct Subject {
  Inst value;
  Inst site;
  // May be nothing.
  Use use;
};

// spirv-fuzz takes the index of a vector operation that it made dynamic for a literal, and does not rename it when it
// copies code. A log for it leaves such an index constant.
bool suits_classic_replay(const Proposer& p, Use use);

// An operand of `inst` for which a computed value may stand, and whose present value `accept` takes.
Use replaceable_operand(Proposer& p, Inst inst, const Sampler::Filter& accept);
Use any_replaceable_use(Proposer& p, const Sampler::Filter& accept);
// Its value can have synonyms, is no pointer and has few parts. Its site is outside dead blocks.
Subject any_subject(Proposer& p, const Sampler::Filter& accept);
// Whether the value is data of a size that is cheap to relate part by part.
bool is_small_data(const State& state, Inst value);
// A vector's component. Any other type, a matrix too, gives itself.
inline Type lane_type_of(Type type) { return type.is_vector() ? type.part() : type; }
// One or more indices that lead into a composite.
Words any_path(Proposer& p, Type composite);

// Gives the step its fresh id and its place.
template <typename Step>
Id submit_before(Proposer& p, Inst site, Step& step) {
  const Id id = p.fresh();
  step.set_fresh_id(id);
  *step.mutable_instruction_to_insert_before() = describe(site);
  return p.submit(step) ? id : 0;
}

Id submit_extract(Proposer& p, Inst site, const Part& part);
Id submit_construct(Proposer& p, Inst site, Id type, const Ids& components);
Id submit_equation(Proposer& p, Inst site, spv::Op opcode, const Ids& operands);
// Extracts the synonym first if it is part of a composite. Does nothing without a use.
bool submit_replacement(Proposer& p, Use use, const Part& synonym);
bool submit_closure(Proposer& p);
// For a composite whose parts are synonyms of the operand's: the closure comes first.
void submit_closed_replacement(Proposer& p, Use use, Id composite);

}  // namespace morph::kinds
