#include "hunt/results/traits.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <set>
#include <sstream>

#include "analysis/analyses.h"
#include "analysis/edges.h"
#include "hunt/text/text.h"
#include "spirv/tools.h"

namespace morph::hunt {
namespace {

enum class Weight : uint8_t { Scaffolding, Plain, Telling };

struct Family {
  // Empty if each member goes by its own name.
  std::string_view name;
  Weight weight;
  std::string_view members;
};

// Anything else is telling, under its own name.
constexpr std::array<Family, 12> kFamilies = {{
    {"", Weight::Scaffolding,
     "OpCapability OpExtension OpExtInstImport OpExtInst OpMemoryModel OpEntryPoint OpExecutionMode OpSource Shader "
     "Logical GLSL450 GLSL Vertex Fragment GLCompute OriginUpperLeft LocalSize WorkgroupSize OpDecorate "
     "OpMemberDecorate "
     "Block BufferBlock Offset ArrayStride MatrixStride ColMajor DescriptorSet Binding Location Flat BuiltIn Position "
     "FragCoord VertexIndex GlobalInvocationId LocalInvocationId LocalInvocationIndex OpTypeVoid OpTypeFunction "
     "OpTypeBool OpTypeInt OpTypeFloat OpTypePointer OpTypeVector OpTypeStruct OpTypeArray OpTypeRuntimeArray "
     "OpConstant "
     "OpConstantTrue OpConstantFalse OpConstantComposite OpConstantNull OpUndef OpVariable Function Private Input "
     "Output "
     "Uniform StorageBuffer PushConstant OpFunction OpFunctionEnd OpLabel OpBranch OpReturn None Int8 Int16 Int64 "
     "Float16 Float64 GroupNonUniform Subgroup"},
    // What a stage or a memory model asks for, whatever the bug.
    {"", Weight::Scaffolding,
     "Geometry Tessellation TessellationControl TessellationEvaluation MeshShadingEXT MeshEXT TaskEXT RayTracingKHR "
     "RayGenerationKHR IntersectionKHR AnyHitKHR ClosestHitKHR MissKHR CallableKHR OutputVertices Invocations "
     "InputPoints InputLines InputLinesAdjacency Triangles InputTrianglesAdjacency Quads Isolines OutputPoints "
     "OutputLineStrip OutputTriangleStrip OutputPrimitivesEXT OutputLinesEXT OutputTrianglesEXT SpacingEqual "
     "SpacingFractionalEven SpacingFractionalOdd VertexOrderCw VertexOrderCcw PointMode EarlyFragmentTests "
     "OpEmitVertex OpEmitMeshTasksEXT OpSetMeshOutputsEXT OpExecutionModeId LocalSizeId VulkanMemoryModel Vulkan "
     "PhysicalStorageBufferAddresses PhysicalStorageBuffer64"},
    {"", Weight::Scaffolding, "OpLoad OpStore OpAccessChain"},
    {"a selection", Weight::Plain, "OpSelectionMerge OpBranchConditional OpSwitch OpSelect"},
    {"a call", Weight::Plain, "OpFunctionCall OpFunctionParameter OpReturnValue"},
    {"a comparison", Weight::Plain,
     "OpIEqual OpINotEqual OpSLessThan OpULessThan OpSLessThanEqual OpULessThanEqual OpSGreaterThan OpUGreaterThan "
     "OpSGreaterThanEqual OpUGreaterThanEqual OpFOrdLessThan OpFOrdGreaterThan OpFOrdLessThanEqual "
     "OpFOrdGreaterThanEqual OpLogicalAnd OpLogicalOr OpLogicalNot"},
    {"a conversion", Weight::Plain, "OpConvertSToF OpConvertUToF OpConvertFToS OpConvertFToU"},
    {"", Weight::Plain,
     "OpLoopMerge OpPhi OpIAdd OpISub OpIMul OpFAdd OpFSub OpFMul OpBitwiseAnd OpBitwiseOr OpBitwiseXor OpBitcast "
     "OpCompositeConstruct OpCompositeExtract"},
    {"integer min, max or clamp", Weight::Telling, "UMin SMin UMax SMax UClamp SClamp"},
    {"a change of width", Weight::Telling, "OpSConvert OpUConvert"},
    {"a shift", Weight::Telling, "OpShiftLeftLogical OpShiftRightLogical OpShiftRightArithmetic"},
    {"a discard", Weight::Telling, "OpKill OpTerminateInvocation"},
}};

bool mixes_signedness(Inst inst) {
  const OpInfo* info = op_info(inst.opcode());
  const std::string_view group = info != nullptr ? info->group : "";
  const Type type = inst.type();
  if ((group != "Arithmetic" && group != "Bit") || !type.scalar().is_int()) return false;
  for (uint32_t word = 0; word < inst.size(); ++word) {
    const Type operand = inst.def(word).type();
    if (operand.scalar().is_int() && operand.is_signed() != type.is_signed()) return true;
  }
  return false;
}

bool has_equal_targets(Inst inst) { return inst.is(spv::OpBranchConditional) && inst[1] == inst[2]; }
bool is_phi_of_one(Inst inst) { return inst.is(spv::OpPhi) && inst.size() == 2; }
bool is_orphan(Inst inst) {
  const Block block = inst.block();
  return inst.is(spv::OpLabel) && !block.is_entry() && predecessors(block).empty() &&
         !is_merge_or_continue_target(block);
}

bool leaves_gap(Inst note) {
  if (note.is(spv::OpDecorate) && note[1] == spv::DecorationArrayStride && !Type(note.def(0)).is_pointer()) {
    const Type element = Type(note.def(0)).part();
    return (element.is_number() || element.is_vector()) &&
           note[2] > std::bit_ceil(element.lanes()) * element.width() / 8;
  }
  return note.is(spv::OpMemberDecorate) && note[1] == 0 && note[2] == spv::DecorationOffset && note[3] != 0;
}

bool uses_partly_null_constant(Inst inst) {
  for (uint32_t word = 0; word < inst.size(); ++word) {
    const Inst operand = inst.is_id(word) ? inst.def(word) : Inst();
    if (!operand.is(spv::OpConstantComposite) || !operand.type().is_vector()) continue;
    for (uint32_t part = 0; part < operand.size(); ++part) {
      if (operand.def(part).is(spv::OpConstantNull)) return true;
    }
  }
  return false;
}

struct Oddity {
  std::string_view name;
  bool (*is_at)(Inst inst);
};

constexpr std::array<Oddity, 5> kOddities = {{{kMixedSignedness, mixes_signedness},
                                              {"a null lane in a constant", uses_partly_null_constant},
                                              {"equal branch targets", has_equal_targets},
                                              {"a phi with one input", is_phi_of_one},
                                              {"an unreachable block", is_orphan}}};

std::map<std::string, const Family*> families_by_member() {
  std::map<std::string, const Family*> families;
  for (const Family& family : kFamilies) {
    std::istringstream members{std::string(family.members)};
    for (std::string member; members >> member;) families[member] = &family;
  }
  return families;
}

Traits weighing_at_least(Weight least, const Traits& traits) {
  static const std::map<std::string, const Family*> families = families_by_member();
  std::set<std::string> kept;
  for (const std::string& trait : traits) {
    const auto family = families.find(trait);
    if (family == families.end()) {
      kept.insert(trait);
    } else if (family->second->weight >= least) {
      kept.emplace(family->second->name.empty() ? trait : family->second->name);
    }
  }
  return {kept.begin(), kept.end()};
}

}  // namespace

Traits spelt_traits_of(const Words& module) {
  std::set<std::string> found;
  for (const std::string& line : lines_of(replaced(disassemble(module), "|", " "))) {
    std::istringstream words(line.substr(0, line.find_first_of(";\"")));
    for (std::string word; words >> word;) {
      if (word[0] >= 'A' && word[0] <= 'Z') found.insert(word);
    }
  }
  return {found.begin(), found.end()};
}

Traits traits_of(const Words& module) {
  const Traits spelt = spelt_traits_of(module);
  std::set<std::string> found(spelt.begin(), spelt.end());
  const Module parsed(module);
  if (std::ranges::any_of(parsed.section(Section::Annotations), leaves_gap)) found.emplace(kGapInLayout);
  for (const Function function : parsed.functions()) {
    for (const Block block : function.blocks()) {
      for (const Oddity& oddity : kOddities) {
        if (std::ranges::any_of(Chain<Inst>(block.label()), oddity.is_at)) found.emplace(oddity.name);
      }
    }
  }
  return {found.begin(), found.end()};
}

Traits working_traits(const Traits& traits) { return weighing_at_least(Weight::Plain, traits); }

Traits telling_traits(const Traits& traits) { return weighing_at_least(Weight::Telling, traits); }

Traits telling_members(const Traits& traits) {
  const Weight least = telling_traits(traits).empty() ? Weight::Plain : Weight::Telling;
  Traits members = traits;
  std::erase_if(members, [&](const std::string& trait) { return weighing_at_least(least, {trait}).empty(); });
  return members;
}

Traits oddities_among(const Traits& traits) {
  Traits found = traits;
  std::erase_if(found,
                [](const std::string& trait) { return std::ranges::count(kOddities, trait, &Oddity::name) == 0; });
  return found;
}

}  // namespace morph::hunt
