#include "invent/model/writer.h"

namespace morph::invent {

void append_instruction(Words& words, spv::Op opcode, const Words& operands) {
  words.push_back(static_cast<Word>(operands.size() + 1) << 16 | opcode);
  words.insert(words.end(), operands.begin(), operands.end());
}

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Words literal_of(Element element, uint64_t bits) {
  if (element.width == 64) return {static_cast<Word>(bits), static_cast<Word>(bits >> 32)};
  return {static_cast<Word>(element.is_signed ? static_cast<uint64_t>(element.signed_value(bits)) : bits)};
}

void Writer::add(Section section, spv::Op opcode, const Words& operands) {
  append_instruction(sections_[static_cast<size_t>(section)], opcode, operands);
}

void Writer::add_function(const Words& words) {
  sections_.back().insert(sections_.back().end(), words.begin(), words.end());
}

Id Writer::import(const std::string& name) {
  Id& id = imports_[name];
  if (id == 0) add(Section::Imports, spv::OpExtInstImport, joined({id = fresh()}, encode_string(name)));
  return id;
}

Id Writer::string(const std::string& text) {
  Id& id = strings_[text];
  if (id == 0) add(Section::Sources, spv::OpString, joined({id = fresh()}, encode_string(text)));
  return id;
}

void Writer::decorate(Id id, spv::Decoration decoration, const Words& operands) {
  add(Section::Annotations, spv::OpDecorate, joined({id, static_cast<Word>(decoration)}, operands));
}

void Writer::name(Id id, std::string_view name) { add(Section::Names, spv::OpName, joined({id}, encode_string(name))); }

Words Writer::operands_of(const Type& type) {
  switch (type.opcode) {
    case spv::OpTypeInt:
      if (type.element().width == 8) require(spv::CapabilityInt8);
      if (type.element().width == 16) require(spv::CapabilityInt16);
      if (type.element().width == 64) require(spv::CapabilityInt64);
      return {type.element().width, type.element().is_signed ? 1U : 0U};
    case spv::OpTypeFloat:
      if (type.element().width == 16) require(spv::CapabilityFloat16);
      if (type.element().width == 64) require(spv::CapabilityFloat64);
      return {type.element().width};
    case spv::OpTypeVector:
    case spv::OpTypeMatrix:
      return {id_of(type.parts[0]), type.part_count()};
    case spv::OpTypeArray:
      return {id_of(type.parts[0]), word(type.part_count())};
    case spv::OpTypePointer:
      return {type.literals[0], id_of(type.parts[0])};
    default:
      Words operands;
      for (const Type* part : type.parts) operands.push_back(id_of(part));
      return joined(std::move(operands), type.literals);
  }
}

void Writer::decorate_layout(const Type& type) {
  if (type.stride != 0) decorate(type.id, spv::DecorationArrayStride, {type.stride});
  if (type.block) decorate(type.id, *type.block);
  for (Word index = 0; index < type.members.size(); ++index) {
    const MemberPlace& place = type.members[index];
    const auto decorate_member = [&](const Words& words) {
      add(Section::Annotations, spv::OpMemberDecorate, joined({type.id, index}, words));
    };
    decorate_member({spv::DecorationOffset, place.offset});
    if (place.matrix_stride == 0) continue;
    decorate_member({place.is_row_major ? spv::DecorationRowMajor : spv::DecorationColMajor});
    decorate_member({spv::DecorationMatrixStride, place.matrix_stride});
  }
}

Id Writer::id_of(const Type* type) {
  if (type->id != 0) return type->id;
  // Front ends announce a pointer to a block at an address, since the block could hold one.
  const bool is_announced = type->is(spv::OpTypePointer) &&
                            type->literals[0] == spv::StorageClassPhysicalStorageBuffer && type->parts[0]->block;
  if (is_announced) add(Section::Globals, spv::OpTypeForwardPointer, {type->id = fresh(), type->literals[0]});
  const Words operands = operands_of(*type);
  if (!is_announced) type->id = fresh();
  add(Section::Globals, type->opcode, joined({type->id}, operands));
  decorate_layout(*type);
  return type->id;
}

Id Writer::declare(spv::Op opcode, const Type* type, const Words& operands) {
  const Words head = {id_of(type), fresh()};
  add(Section::Globals, opcode, joined(head, operands));
  return head[1];
}

Id Writer::declare_once(spv::Op opcode, const Type* type, const Words& operands) {
  Id& id = declared_[joined({static_cast<Word>(opcode), id_of(type)}, operands)];
  return id != 0 ? id : id = declare(opcode, type, operands);
}

Id Writer::scalar(Element element, uint64_t bits) {
  const Type* type = types_.numeric(element);
  if (element.kind == Kind::Bool) return declare_once(bits != 0 ? spv::OpConstantTrue : spv::OpConstantFalse, type, {});
  return declare_once(spv::OpConstant, type, literal_of(element, bits & element.mask()));
}

Words Writer::finish(Word version) const {
  Words words = {spv::MagicNumber, version, 0, bound_, 0};
  for (const Word capability : capabilities_) append_instruction(words, spv::OpCapability, {capability});
  for (const std::string& name : extensions_) append_instruction(words, spv::OpExtension, encode_string(name));
  for (const Words& section : sections_) words.insert(words.end(), section.begin(), section.end());
  return words;
}

}  // namespace morph::invent
