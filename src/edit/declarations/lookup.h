#pragma once

#include "edit/state.h"

// The types and constants that a step needs but does not name. Each gives the first match in the module, or 0.
namespace morph {

// An irrelevant constant may be replaced by anything later, so it never stands in for a relevant one.
enum class Relevance : uint8_t { Relevant, Irrelevant };

inline Id find_bool_type(const Module& module) { return module.find(spv::OpTypeBool, 0, {}); }
inline Id find_int_type(const Module& module, uint32_t width, bool is_signed) {
  return module.find(spv::OpTypeInt, 0, {width, is_signed ? 1U : 0U});
}
inline Id find_float_type(const Module& module, uint32_t width) { return module.find(spv::OpTypeFloat, 0, {width}); }
// One lane gives the component itself.
inline Id find_vector_type(const Module& module, Id component, uint32_t lanes) {
  return lanes == 1 ? component : module.find(spv::OpTypeVector, 0, {component, lanes});
}
inline Id find_pointer_type(const Module& module, Word storage_class, Id pointee) {
  return module.find(spv::OpTypePointer, 0, {storage_class, pointee});
}
// Passes over structs that are not material, such as blocks.
Id find_struct_type(const State& state, const Ids& members);

Id find_declared(const State& state, spv::Op opcode, Id type, const Words& operands, Relevance relevance);
// An OpConstant, OpConstantTrue or OpConstantFalse.
Id find_scalar(const State& state, Type type, uint64_t bits, Relevance relevance = Relevance::Relevant);
Id find_bool(const State& state, bool value, Relevance relevance = Relevance::Relevant);
// The scalar, or an OpConstantComposite that holds it in every lane or column.
Id find_splat(const State& state, Type type, uint64_t bits, Relevance relevance = Relevance::Relevant);
// A zero of any small material type, spelt out with OpConstantComposite.
Id find_zero(const State& state, Type type, Relevance relevance = Relevance::Relevant);

}  // namespace morph
