#include "kinds/donate/declarations.h"

#include <algorithm>
#include <bit>

namespace morph {
namespace {

// The depth also bounds the recursion here.
constexpr uint32_t kDeepestType = 8;
constexpr uint32_t kMostMembers = 48;
constexpr uint32_t kMostScalarsInArray = 64;
constexpr uint32_t kMostScalarsInStruct = 512;
// A larger constant would take too many steps to spell out.
constexpr uint32_t kMostScalarsInConstant = 32;
constexpr uint32_t kLengthWhereUnknown = 4;

// A specialisation constant gives its default.
uint64_t bits_as(Inst constant, Type type) {
  if (constant.is(spv::OpConstantTrue, spv::OpSpecConstantTrue)) return 1;
  if (constant.is(spv::OpSpecConstantOp)) return bits_of_one(type);
  if (!constant.is(spv::OpConstant, spv::OpSpecConstant)) return 0;
  const uint32_t width = constant.type().width();
  const uint64_t bits = (uint64_t{constant[1]} << 32 | constant[0]) & width_mask(width);
  if (width == type.width()) return bits;
  if (type.is_float()) return std::bit_cast<uint32_t>(static_cast<float>(float_value(bits, width)));
  return (constant.type().is_signed() ? static_cast<uint64_t>(sign_extend(bits, width)) : bits) & width_mask(32);
}

}  // namespace

Id DonatedDeclarations::data_type(Type donor_type) {
  if (!donor_type) return 0;
  if (const auto known = stand_ins_.find(donor_type.id()); known != stand_ins_.end()) return known->second;
  const Id type = donor_analyses.traits(donor_type).depth <= kDeepestType ? new_type(donor_type) : 0;
  return stand_ins_[donor_type.id()] = type;
}

Id DonatedDeclarations::new_type(Type type) {
  const uint32_t width = type.width();
  if (type.is_bool()) return p_.need_bool_type();
  if (type.is_int()) return p_.need_int_type(computes_with_int(p_.module, width) ? width : 32, type.is_signed());
  if (type.is_float()) return p_.need_float_type(computes_with_float(p_.module, width) ? width : 32);
  if (type.is_vector()) return p_.need_vector_type(data_type(type.part()), type.lanes());
  if (type.is_matrix()) return p_.need_matrix_type(data_type(type.part()), type.part_count());
  if (type.is_struct()) return new_struct(type);
  return type.is(spv::OpTypeArray, spv::OpTypeRuntimeArray) ? new_array(type) : 0;
}

Id DonatedDeclarations::new_struct(Type type) {
  if (type.size() == 0 || type.size() > kMostMembers) return 0;
  Ids members;
  uint32_t scalars = 0;
  for (uint32_t i = 0; i < type.size(); ++i) {
    const Id member = data_type(type.part(i));
    members.push_back(member != 0 ? member : p_.need_int_type(32, false));
    scalars += scalars_in(members.back());
  }
  return scalars <= kMostScalarsInStruct ? p_.need_struct_type(members) : 0;
}

Id DonatedDeclarations::new_array(Type type) {
  const Id element = data_type(type.part());
  if (element == 0) return 0;
  const uint32_t length = type.part_count() != 0 ? type.part_count() : kLengthWhereUnknown;
  return p_.need_array_type(element, std::clamp(kMostScalarsInArray / scalars_in(element), 1U, length));
}

Id DonatedDeclarations::constant(Inst donor_constant) {
  if (const auto known = stand_ins_.find(donor_constant.id()); known != stand_ins_.end()) return known->second;
  const Type type = p_.module.type(data_type(donor_constant.type()));
  const Id constant = type ? new_constant(donor_constant, type) : 0;
  return stand_ins_[donor_constant.id()] = constant;
}

Id DonatedDeclarations::new_constant(Inst donor_constant, Type type) {
  if (type.is_scalar()) return p_.need_scalar(type.id(), bits_as(donor_constant, type));
  if (!donor_constant.is(spv::OpConstantComposite, spv::OpSpecConstantComposite) ||
      scalars_in(type.id()) > kMostScalarsInConstant) {
    return zero(type.id());
  }
  Ids parts;
  for (uint32_t i = 0; i < type.part_count(); ++i) {
    const Id part = constant(donor_constant.def(i));
    parts.push_back(part != 0 ? part : zero(type.part(i).id()));
  }
  return p_.need_composite(type.id(), parts);
}

Id DonatedDeclarations::initialiser(Inst donor_variable) {
  const Id given = constant(donor_variable.def(1));
  return given != 0 ? given : zero(data_type(donor_variable.type().pointee()));
}

Id DonatedDeclarations::variable(Inst donor_variable) {
  if (const auto known = stand_ins_.find(donor_variable.id()); known != stand_ins_.end()) return known->second;
  const Id pointee = data_type(donor_variable.type().pointee());
  if (pointee == 0) return 0;
  pb::TransformationAddGlobalVariable step;
  step.set_type_id(p_.need_pointer_type(spv::StorageClassPrivate, pointee));
  step.set_storage_class(spv::StorageClassPrivate);
  step.set_initializer_id(initialiser(donor_variable));
  step.set_value_is_irrelevant(true);
  const Id id = p_.fresh();
  step.set_fresh_id(id);
  return stand_ins_[donor_variable.id()] = step.initializer_id() != 0 && p_.submit(step) ? id : 0;
}

Id DonatedDeclarations::zero(Id type) {
  const Type shape = p_.module.type(type);
  return shape.is_array() || shape.is_struct() ? p_.need_null(type) : p_.need_zero(type);
}

}  // namespace morph
