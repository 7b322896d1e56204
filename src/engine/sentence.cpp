#include "engine/sentence.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

#include "base/error.h"
#include "kinds/registry.h"

namespace morph {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

std::string instruction_in_words(const pb::InstructionDescriptor& descriptor) {
  const uint32_t skipped = descriptor.num_opcodes_to_ignore();
  return fmt::format("the {}{} at or after %{}", skipped == 0 ? "" : fmt::format("no. {} ", uint64_t{skipped} + 1),
                     op_name(descriptor.target_instruction_opcode()), descriptor.base_instruction_result_id());
}

std::string message_in_words(const Message& message, std::string_view prefix) {
  if (const auto* inst = dynamic_cast<const pb::InstructionDescriptor*>(&message)) return instruction_in_words(*inst);
  if (const auto* use = dynamic_cast<const pb::IdUseDescriptor*>(&message)) {
    return fmt::format("%{} in operand {} of {}", use->id_of_interest(), use->in_operand_index(),
                       instruction_in_words(use->enclosing_instruction()));
  }
  if (const auto* element = dynamic_cast<const pb::UniformBufferElementDescriptor*>(&message)) {
    return fmt::format("element [{}] of the uniform at set {}, binding {}", fmt::join(to_words(element->index()), ", "),
                       element->descriptor_set(), element->binding());
  }
  if (const auto* pair = dynamic_cast<const pb::UInt32Pair*>(&message)) {
    return fmt::format("{0}{1}:{0}{2}", prefix, pair->first(), pair->second());
  }
  if (const auto* inst = dynamic_cast<const pb::Instruction*>(&message)) return fmt::format("%{}", inst->result_id());
  return message.ShortDebugString();
}

std::string number_in_words(uint32_t number, std::string_view style) {
  if (style == "op") return op_name(number);
  if (style == "glsl") return number == 0 ? "" : " " + op_name(number, InstructionSet::Glsl);
  if (style.empty() || style == "%") return fmt::format("{}{}", style, number);
  return enumerant_name(style, number);
}

// `style` is empty, "%", "op", "glsl" or an operand kind.
std::string field_in_words(const Message& step, const FieldDescriptor* field, std::string_view style) {
  const google::protobuf::Reflection& read = *step.GetReflection();
  const bool is_message = field->cpp_type() == FieldDescriptor::CPPTYPE_MESSAGE;
  if (field->cpp_type() == FieldDescriptor::CPPTYPE_ENUM) return read.GetEnum(step, field)->name();
  if (!field->is_repeated()) {
    return is_message ? message_in_words(read.GetMessage(step, field), style)
                      : number_in_words(read.GetUInt32(step, field), style);
  }
  // A function is named by its first instruction, and a long list by its start.
  const int most = is_message && field->message_type() == pb::Instruction::descriptor() ? 1 : 8;
  const int size = read.FieldSize(step, field);
  std::vector<std::string> items;
  items.reserve(static_cast<size_t>(most));
  for (int i = 0; i < std::min(size, most); ++i) {
    items.push_back(is_message ? message_in_words(read.GetRepeatedMessage(step, field, i), style)
                               : number_in_words(read.GetRepeatedUInt32(step, field, i), style));
  }
  if (most > 1 && size > most) items.push_back(fmt::format("and {} more", size - most));
  return items.empty() ? "nothing" : fmt::format("{}", fmt::join(items, ", "));
}

std::string placeholder_in_words(const Message& step, std::string_view placeholder) {
  const auto field_named = [&](std::string_view name, bool is_flag) {
    const FieldDescriptor* field = step.GetDescriptor()->FindFieldByName(std::string(name));
    if (field == nullptr || (field->cpp_type() == FieldDescriptor::CPPTYPE_BOOL) != is_flag) {
      throw std::logic_error(fmt::format("{} has no field for {{{}}}", step.GetTypeName(), placeholder));
    }
    return field;
  };
  if (const size_t mark = placeholder.find('?'); mark != std::string_view::npos) {
    const std::string_view choices = placeholder.substr(mark + 1);
    const bool flag = step.GetReflection()->GetBool(step, field_named(placeholder.substr(0, mark), true));
    return std::string(flag ? choices.substr(0, choices.find('|')) : choices.substr(choices.find('|') + 1));
  }
  const size_t name = placeholder.find_last_of("%:") + 1;
  const std::string_view style = placeholder.starts_with('%') ? "%" : placeholder.substr(0, name == 0 ? 0 : name - 1);
  return field_in_words(step, field_named(placeholder.substr(name), false), style);
}

}  // namespace

std::string sentence_for(const pb::Transformation& step) {
  const RegisteredKind* entry = kind_of(step);
  if (entry == nullptr) return "A step of a kind that this release does not know.";
  std::string sentence;
  std::string_view rest = entry->kind->info.sentence;
  for (size_t open = rest.find('{'); open != std::string_view::npos; open = rest.find('{')) {
    const size_t close = rest.find('}');
    sentence += rest.substr(0, open);
    sentence += placeholder_in_words(entry->message(step), rest.substr(open + 1, close - open - 1));
    rest.remove_prefix(close + 1);
  }
  return sentence += rest;
}

}  // namespace morph
