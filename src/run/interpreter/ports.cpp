#include "ir/annotations.h"
#include "run/interpreter/decoder.h"

// Finds the built-ins and the locations of an entry point's inputs and outputs.
namespace morph::run::interpreter {
namespace {

constexpr uint32_t kWordsPerLocation = 4;

class PortDecoder {
 public:
  PortDecoder(Decoder& decoder, std::vector<Port>& ports) : decoder_(decoder), module_(decoder.module), ports_(ports) {}

  void add_variable(const StageVariable& shared) {
    const Inst variable = shared.variable;
    const auto find = [&](spv::Decoration which) { return decoration(module_, variable.id(), which); };
    const IdInfo& known = decoder_.info(variable.id());
    const Cell pointer = decoder_.program.cells[known.place];
    if (known.place == 0 || is_undefined(pointer.mark)) return;
    Port port{.cell = offset_of(pointer.bits),
              .is_second_colour = find(spv::DecorationIndex).value_or(0) != 0,
              .origin = variable.index(),
              .rate = shared.rate,
              .is_shared = known.fixed_target == 0};
    Type type = variable.type().pointee();
    if (shared.rate == Rate::Vertex || shared.rate == Rate::Primitive) {
      port.items = decoder_.shape(type.id()).length;
      type = type.part();
      port.stride = decoder_.shape(type.id()).cells;
    }
    is_payload_ = shared.first_location.has_value();
    location_ = shared.first_location.value_or(0);
    add_decorated(type, port, find);
  }

 private:
  template <typename Find>
  void add_decorated(Type type, Port port, Find find) {
    if (is_payload_) return add_parts(type, port);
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
  bool is_payload_ = false;
};

}  // namespace

void decode_ports(Decoder& decoder) {
  for (const StageVariable& shared : stage_variables(decoder.program.entry_point)) {
    if (shared.is_input) PortDecoder(decoder, decoder.program.inputs).add_variable(shared);
    if (shared.is_output) PortDecoder(decoder, decoder.program.outputs).add_variable(shared);
  }
}

std::vector<Port> ports_of(Decoder& decoder, Inst variable, uint32_t first_location) {
  std::vector<Port> ports;
  PortDecoder(decoder, ports).add_variable({.variable = variable, .rate = Rate::Row, .first_location = first_location});
  return ports;
}

}  // namespace morph::run::interpreter
