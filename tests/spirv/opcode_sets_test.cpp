#include "spirv/opcode_sets.h"

#include <gtest/gtest.h>

#include "spirv/grammar.h"

namespace morph::test {
namespace {

Words core_opcodes_in_class(std::string_view group) {
  Words found;
  for (Word opcode = 0; opcode < OpcodeSet::kLimit; ++opcode) {
    if (op_info(opcode) != nullptr && op_info(opcode)->group == group) found.push_back(opcode);
  }
  return found;
}

TEST(OpcodeSets, AreTheCoreOfTheGrammarsClasses) {
  EXPECT_EQ((ops::kCompositeOps | OpcodeSet{spv::OpCopyLogical}).members(), core_opcodes_in_class("Composite"));
  EXPECT_EQ(ops::kConversions.members(), core_opcodes_in_class("Conversion"));
  EXPECT_EQ(ops::kArithmetic.members(), core_opcodes_in_class("Arithmetic"));
  EXPECT_EQ(ops::kRelationalOps.members(), core_opcodes_in_class("Relational_and_Logical"));
  EXPECT_EQ(ops::kBitOps.members(), core_opcodes_in_class("Bit"));
  EXPECT_EQ((ops::kImageOps | ops::kSparseImageReads | OpcodeSet{spv::OpImageSparseTexelsResident}).members(),
            core_opcodes_in_class("Image"));
  EXPECT_EQ(ops::kDerivatives.members(), core_opcodes_in_class("Derivative"));
  EXPECT_EQ((ops::kAtomics | OpcodeSet{spv::OpAtomicFlagTestAndSet, spv::OpAtomicFlagClear}).members(),
            core_opcodes_in_class("Atomic"));
  EXPECT_EQ(ops::kSubgroupOps.members(), core_opcodes_in_class("Non-Uniform"));
}

TEST(OpcodeSets, HoldNoOpcodeOfAnExtension) {
  EXPECT_TRUE(ops::kArithmetic.has(spv::OpIAdd));
  EXPECT_FALSE(ops::kArithmetic.has(spv::OpIAdd + OpcodeSet::kLimit));
  EXPECT_FALSE(ops::kArithmetic.has(spv::OpSDot));
}

}  // namespace
}  // namespace morph::test
