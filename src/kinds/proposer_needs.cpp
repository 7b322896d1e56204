// The declarations that proposers ask for.

#include "kinds/proposer.h"

namespace morph {

template <typename Step>
Id Proposer::declare(Step& step) {
  const Id id = fresh();
  step.set_fresh_id(id);
  return submit(step) ? id : 0;
}

Id Proposer::need_bool_type() {
  if (const Id found = find_bool_type(module)) return found;
  pb::TransformationAddTypeBoolean step;
  return declare(step);
}

Id Proposer::need_int_type(uint32_t width, bool is_signed) {
  // A kernel's integers have no signedness.
  is_signed = is_signed && !module.has_capability(spv::CapabilityKernel);
  if (const Id found = find_int_type(module, width, is_signed)) return found;
  pb::TransformationAddTypeInt step;
  step.set_width(width);
  step.set_is_signed(is_signed);
  return declare(step);
}

Id Proposer::need_float_type(uint32_t width) {
  if (const Id found = find_float_type(module, width)) return found;
  pb::TransformationAddTypeFloat step;
  step.set_width(width);
  return declare(step);
}

Id Proposer::need_vector_type(Id component, uint32_t lanes) {
  if (const Id found = find_vector_type(module, component, lanes)) return found;
  pb::TransformationAddTypeVector step;
  step.set_component_type_id(component);
  step.set_component_count(lanes);
  return declare(step);
}

Id Proposer::need_matrix_type(Id column, uint32_t columns) {
  if (const Id found = module.find(spv::OpTypeMatrix, 0, {column, columns})) return found;
  pb::TransformationAddTypeMatrix step;
  step.set_column_type_id(column);
  step.set_column_count(columns);
  return declare(step);
}

Id Proposer::need_array_type(Id element, uint32_t length) {
  if (element == 0) return 0;
  const Id size = need_int(length, false);
  for (const Inst found : module.declarations(spv::OpTypeArray, 0, {element, size})) {
    if (!state.analyses.traits(Type(found)).explicit_layout) return found.id();
  }
  pb::TransformationAddTypeArray step;
  step.set_element_type_id(element);
  step.set_size_id(size);
  return declare(step);
}

Id Proposer::need_struct_type(const Ids& members) {
  if (const Id found = find_struct_type(state, members)) return found;
  pb::TransformationAddTypeStruct step;
  assign(step.mutable_member_type_id(), members);
  return declare(step);
}

Id Proposer::need_pointer_type(Word storage_class, Id pointee) {
  if (const Id found = find_pointer_type(module, storage_class, pointee)) return found;
  pb::TransformationAddTypePointer step;
  step.set_storage_class(storage_class);
  step.set_base_type_id(pointee);
  return declare(step);
}

Id Proposer::need_function_type(Id result, const Ids& parameters) {
  Ids operands = parameters;
  operands.insert(operands.begin(), result);
  if (const Id found = module.find(spv::OpTypeFunction, 0, operands)) return found;
  pb::TransformationAddTypeFunction step;
  step.set_return_type_id(result);
  assign(step.mutable_argument_type_id(), parameters);
  return declare(step);
}

Id Proposer::need_scalar(Id type, uint64_t bits, Relevance relevance) {
  const Type scalar = module.type(type);
  if (const Id found = find_scalar(state, scalar, bits, relevance)) return found;
  if (scalar.is_bool()) {
    pb::TransformationAddConstantBoolean step;
    step.set_is_true(bits != 0);
    step.set_is_irrelevant(relevance == Relevance::Irrelevant);
    return declare(step);
  }
  pb::TransformationAddConstantScalar step;
  step.set_type_id(type);
  assign(step.mutable_word(), constant_words(scalar, bits));
  step.set_is_irrelevant(relevance == Relevance::Irrelevant);
  return declare(step);
}

Id Proposer::need_bool(bool value, Relevance relevance) {
  return need_scalar(need_bool_type(), value ? 1 : 0, relevance);
}

Id Proposer::need_int(uint32_t value, bool is_signed, Relevance relevance) {
  return need_scalar(need_int_type(32, is_signed), value, relevance);
}

Id Proposer::need_composite(Id type, const Ids& parts, Relevance relevance) {
  if (const Id found = find_declared(state, spv::OpConstantComposite, type, parts, relevance)) return found;
  pb::TransformationAddConstantComposite step;
  step.set_type_id(type);
  assign(step.mutable_constituent_id(), parts);
  step.set_is_irrelevant(relevance == Relevance::Irrelevant);
  return declare(step);
}

Id Proposer::need_splat(Id type, uint64_t bits, Relevance relevance) {
  const Type shape = module.type(type);
  if (!shape.is_vector() && !shape.is_matrix()) return need_scalar(type, bits, relevance);
  return need_composite(type, Ids(shape.part_count(), need_splat(shape.part().id(), bits, relevance)), relevance);
}

Id Proposer::need_zero(Id type, Relevance relevance) {
  const Type shape = module.type(type);
  if (!shape.is_composite()) return need_scalar(type, 0, relevance);
  const TypeTraits traits = state.analyses.traits(shape);
  if (!traits.is_material() || traits.scalars > 1024 || traits.depth > 16 || shape.part_count() > 1024) return 0;
  Ids parts;
  for (uint32_t i = 0; i < shape.part_count(); ++i) {
    parts.push_back(i > 0 && shape.part(i) == shape.part(i - 1) ? parts.back()
                                                                : need_zero(shape.part(i).id(), relevance));
  }
  return need_composite(type, parts, relevance);
}

Id Proposer::need_null(Id type) {
  if (const Id found = find_declared(state, spv::OpConstantNull, type, {}, Relevance::Relevant)) return found;
  pb::TransformationAddConstantNull step;
  step.set_type_id(type);
  return declare(step);
}

Id Proposer::need_undef(Id type) {
  if (const Id found = module.find(spv::OpUndef, type, {})) return found;
  pb::TransformationAddGlobalUndef step;
  step.set_type_id(type);
  return declare(step);
}

}  // namespace morph
