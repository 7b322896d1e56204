#include "ir/annotations.h"
#include "run/interpreter/decoder.h"

// Finds the built-ins and the locations of an entry point's inputs and outputs.
namespace morph::run::interpreter {
namespace {

constexpr uint32_t kWordsPerLocation = 4;

class PortDecoder {
 public:
  PortDecoder(Decoder& decoder, std::vector<Port>& ports) : decoder_(decoder), module_(decoder.module), ports_(ports) {}

  void add_variable(Inst variable) {
    const auto find = [&](spv::Decoration which) { return decoration(module_, variable.id(), which); };
    const uint32_t cell = decoder_.info(variable.id()).fixed_target;
    // The corners' own values are not modelled.
    if (cell == 0 || find(spv::DecorationPerVertexKHR)) return;
    const bool is_second_colour = find(spv::DecorationIndex).value_or(0) != 0;
    add_decorated(variable.type().pointee(),
                  {.cell = cell, .is_second_colour = is_second_colour, .origin = variable.index()}, find);
  }

 private:
  template <typename Find>
  void add_decorated(Type type, Port port, Find find) {
    if (const auto location = find(spv::DecorationLocation)) location_ = *location;
    port.first_word = find(spv::DecorationComponent).value_or(port.first_word);
    port.is_flat |= find(spv::DecorationFlat).has_value();
    if (const auto built_in = find(spv::DecorationBuiltIn)) port.built_in = static_cast<spv::BuiltIn>(*built_in);
    add_parts(type, port);
  }

  // Until it is added, the port's first word is its component.
  void add_parts(Type type, Port port) {
    const Shape shape = decoder_.shape(type.id());
    const bool is_built_in = port.built_in != spv::BuiltInMax;
    if (!is_built_in && type.is_struct()) return add_members(type, port);
    if (!is_built_in && (type.is_array() || type.is_matrix())) {
      for (uint32_t index = 0; index < shape.length; ++index, port.cell += shape.cells / shape.length)
        add_parts(type.part(), port);
      return;
    }
    port.count = shape.cells;
    port.width = shape.width;
    port.kind = shape.kind;
    if (!is_built_in) {
      port.first_word += location_ * kWordsPerLocation;
      location_ += shape.width == 64 && shape.cells > 2 ? 2 : 1;
    }
    ports_.push_back(port);
  }

  void add_members(Type structure, const Port& whole) {
    for (uint32_t member = 0; member < structure.size(); ++member) {
      Port port = whole;
      port.cell += decoder_.member(structure.id(), member).offset;
      add_decorated(structure.part(member), port,
                    [&](spv::Decoration which) { return member_decoration(module_, structure.id(), member, which); });
    }
  }

  Decoder& decoder_;
  const Module& module_;
  std::vector<Port>& ports_;
  uint32_t location_ = 0;
};

}  // namespace

void decode_ports(Decoder& decoder, Inst entry_point) {
  for (uint32_t word = 2; word < entry_point.size(); ++word) {
    if (!entry_point.is_id(word)) continue;
    const Inst variable = entry_point.def(word);
    if (variable[0] == spv::StorageClassInput) PortDecoder(decoder, decoder.program.inputs).add_variable(variable);
    if (variable[0] == spv::StorageClassOutput) PortDecoder(decoder, decoder.program.outputs).add_variable(variable);
  }
}

}  // namespace morph::run::interpreter
