#include "run/inputs/addresses.h"

#include "run/inputs/inputs_file.h"
#include "run/stages/stages_test.h"

namespace morph::run {
namespace {

class Addresses : public Stages {
 protected:
  static std::string source(const std::string& members, const std::string& body) {
    return R"(layout(buffer_reference) buffer Node;
        layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
        layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; uint value; };
        layout(binding = 0) buffer Out { uint n[4]; };
        layout(binding = 1) uniform Given {)" +
           members + "}; void main() {" + body + "}";
  }
  static Module with(const std::string& members, const std::string& body) {
    return shader("comp", source(members, body));
  }
};

TEST_F(Addresses, AreFoundWhateverTheirType) {
  for (const auto& [members, pointer] : {std::pair("Words a;", "a"),
                                         {"uint64_t a; uint64_t count;", "Words(a + 4 * count)"},
                                         {"uvec2 a;", "Words(a)"},
                                         {"uint a; uint b;", "Words(uvec2(a, b))"}}) {
    const Module module = with(members, "Words p = " + std::string(pointer) + "; p.at[1] = 77; n[0] = p.at[1];");
    const Inputs inputs = make_inputs(module);
    EXPECT_EQ(load_bits(inputs.buffers.at({0, 1}), 0, 8), made_up_address(0)) << members;
    EXPECT_EQ(addressed_count(inputs), 1U) << members;
    const Outcome outcome = interpret(module, inputs);
    EXPECT_EQ(word_at(output_of(outcome, Output::Sort::Buffer), 0), 77U);
    EXPECT_EQ(cause_at(outcome, 0, 0), Cause::None);
    EXPECT_EQ(std::ranges::count(output_of(outcome, Output::Sort::Buffer, addressed_slot(0)).causes, Cause::None), 4);
    // No step may take an address for a constant.
    EXPECT_EQ(uniform_values(module, inputs).size(), std::string_view(members).ends_with("count;") ? 1U : 0U);
    EXPECT_TRUE(parse_inputs(inputs_as_json(module, inputs), "saved", module).inputs == inputs);
  }
}

TEST_F(Addresses, AChainEndsInANull) {
  const Outcome outcome =
      run_plainly(with("Node first;", "n[0] = 0; for (Node at = first; uint64_t(at) != 0; at = at.next) ++n[0];"));
  EXPECT_EQ(word_at(output_of(outcome, Output::Sort::Buffer), 0), 4U);
  EXPECT_EQ(cause_at(outcome, 0, 0), Cause::None);
  EXPECT_EQ(run_plainly(with("Node first;", "n[0] = first.next.next.next.next.value;")).cause, Cause::NullPointer);
}

TEST_F(Addresses, AliasInSomeStylesUnlessRestricted) {
  const std::string moved = "uint old = a.at[0]; b.at[0] = 99;";
  expect_seen("comp", source("Words a; Words b;", moved + "n[0] = old;"), moved, "b.at[0] = 99; uint old = a.at[0];",
              {.aliases_addresses = true});
  const Module restricted = with("Words a; Words b;", "restrict Words own = a; b.at[0] = own.at[0];");
  EXPECT_EQ(addressed_count(make_inputs(restricted, {.style = {.aliases_addresses = true}})), 2U);
}

TEST_F(Addresses, AreNotComparedWithADriversAsNumbers) {
  const Module module = with("uint64_t a; uint64_t b;", R"(
      n[0] = uint(a >> 12) & 1; n[1] = a < b ? 1 : 0; n[2] = uint(uint64_t(Words(a + 8)) - a); n[3] = Words(b).at[0];)");
  const Outcome outcome = run_plainly(module);
  for (size_t word = 0; word < 4; ++word)
    EXPECT_EQ(cause_at(outcome, 0, word), word < 2 ? Cause::Address : Cause::None) << word;
  EXPECT_EQ(cause_at(run_plainly(module, {.device = kInterpreterDevice}), 0, 0), Cause::None);
}

TEST_F(Addresses, MustBeAlignedAndInsideTheirMemory) {
  EXPECT_EQ(run_plainly(with("uint64_t a;", "n[0] = Words(a + 2).at[0];")).cause, Cause::Index);
  EXPECT_EQ(run_plainly(with("uint64_t a;", "n[0] = Words(a - 4).at[0];")).cause, Cause::BufferEnd);
}

}  // namespace
}  // namespace morph::run
