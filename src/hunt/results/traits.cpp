#include "hunt/results/traits.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <set>
#include <sstream>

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
constexpr std::array<Family, 20> kFamilies = {{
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
     "Float16 Float64 Int64Atomics GroupNonUniform Subgroup"},
    // What a stage or a memory model asks for, whatever the bug.
    {"", Weight::Scaffolding,
     "Geometry Tessellation TessellationControl TessellationEvaluation MeshShadingEXT MeshEXT TaskEXT RayTracingKHR "
     "RayGenerationKHR IntersectionKHR AnyHitKHR ClosestHitKHR MissKHR CallableKHR OutputVertices Invocations "
     "InputPoints InputLines InputLinesAdjacency Triangles InputTrianglesAdjacency Quads Isolines OutputPoints "
     "OutputLineStrip OutputTriangleStrip OutputPrimitivesEXT OutputLinesEXT OutputTrianglesEXT SpacingEqual "
     "SpacingFractionalEven SpacingFractionalOdd VertexOrderCw VertexOrderCcw PointMode EarlyFragmentTests "
     "OpEmitVertex OpEmitMeshTasksEXT OpSetMeshOutputsEXT OpExecutionModeId LocalSizeId VulkanMemoryModel Vulkan "
     "PhysicalStorageBufferAddresses PhysicalStorageBuffer64 "
     "ShaderRecordBufferKHR RayGenerationNV IntersectionNV AnyHitNV ClosestHitNV MissNV CallableNV"},
    {"", Weight::Scaffolding, "OpLoad OpStore OpAccessChain OpSpecConstant OpSpecConstantTrue OpSpecConstantFalse"},
    {"a selection", Weight::Plain, "OpSelectionMerge OpBranchConditional OpSwitch OpSelect"},
    {"a call", Weight::Plain, "OpFunctionCall OpFunctionParameter OpReturnValue"},
    {"a comparison", Weight::Plain,
     "OpIEqual OpINotEqual OpSLessThan OpULessThan OpSLessThanEqual OpULessThanEqual OpSGreaterThan OpUGreaterThan "
     "OpSGreaterThanEqual OpUGreaterThanEqual OpFOrdLessThan OpFOrdGreaterThan OpFOrdLessThanEqual "
     "OpFOrdGreaterThanEqual OpLogicalAnd OpLogicalOr OpLogicalNot OpLogicalEqual OpLogicalNotEqual"},
    {"a conversion", Weight::Plain, "OpConvertSToF OpConvertUToF OpConvertFToS OpConvertFToU"},
    {"a change of width", Weight::Plain, "OpSConvert OpUConvert"},
    {"", Weight::Plain,
     "OpLoopMerge OpPhi OpIAdd OpISub OpIMul OpFAdd OpFSub OpFMul OpBitwiseAnd OpBitwiseOr OpBitwiseXor OpNot "
     "OpBitcast "
     "OpSNegate OpFNegate OpCompositeConstruct OpCompositeExtract"},
    // Reduction leaves these in whatever has to be run.
    {"", Weight::Plain, "Coherent Aliased AliasedPointer"},
    {"integer min, max or clamp", Weight::Telling, "UMin SMin UMax SMax UClamp SClamp"},
    {"an extended product", Weight::Telling, "OpSMulExtended OpUMulExtended"},
    {"a carry or borrow", Weight::Telling, "OpIAddCarry OpISubBorrow"},
    {"an atomic min or max", Weight::Telling, "OpAtomicSMin OpAtomicUMin OpAtomicSMax OpAtomicUMax"},
    {"a subgroup min or max", Weight::Telling,
     "OpGroupNonUniformSMin OpGroupNonUniformUMin OpGroupNonUniformSMax OpGroupNonUniformUMax"},
    {"packing", Weight::Telling, "PackSnorm4x8 PackUnorm4x8 PackSnorm2x16 PackUnorm2x16 PackHalf2x16"},
    {"a shift", Weight::Telling, "OpShiftLeftLogical OpShiftRightLogical OpShiftRightArithmetic"},
    {"a promise not to wrap", Weight::Telling, "NoSignedWrap NoUnsignedWrap"},
    {"a ray's payload", Weight::Telling,
     "RayPayloadKHR IncomingRayPayloadKHR CallableDataKHR IncomingCallableDataKHR HitAttributeKHR"},
    {"a discard", Weight::Telling, "OpKill OpTerminateInvocation"},
}};

Traits members_of(const Family& family) {
  std::istringstream members{std::string(family.members)};
  return {std::istream_iterator<std::string>(members), {}};
}

std::string without_against_type(const std::string& trait) { return trait.substr(0, trait.find(kAgainstType)); }

std::map<std::string, const Family*> families_by_member() {
  std::map<std::string, const Family*> families;
  for (const Family& family : kFamilies) {
    for (const std::string& member : members_of(family)) families[member] = &family;
  }
  return families;
}

Traits weighing_at_least(Weight least, const Traits& traits) {
  static const std::map<std::string, const Family*> families = families_by_member();
  std::set<std::string> kept;
  for (const std::string& trait : traits) {
    const std::string member = without_against_type(trait);
    const auto family = families.find(member);
    if (family == families.end()) {
      kept.insert(trait);
    } else if (family->second->weight >= least || member != trait) {
      kept.insert(family->second->name.empty() ? trait
                                               : std::string(family->second->name) + trait.substr(member.size()));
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
  Traits all;
  std::ranges::merge(spelt_traits_of(module), oddities_of(Module(module)), std::back_inserter(all));
  return all;
}

Traits working_traits(const Traits& traits) { return weighing_at_least(Weight::Plain, traits); }

Traits telling_traits(const Traits& traits) { return weighing_at_least(Weight::Telling, traits); }

Traits traits_for_title(const Traits& traits) {
  const Traits telling = telling_traits(traits);
  Traits shown = telling;
  std::erase_if(shown, [&](const std::string& trait) {
    return std::ranges::binary_search(telling, trait + std::string(kAgainstType));
  });
  return shown;
}

Traits one_thing_needed(const Traits& traits, Random& random) {
  const Traits rare = telling_traits(traits).empty() ? working_traits(traits) : telling_traits(traits);
  if (rare.empty()) return {};
  const std::string chosen = without_against_type(random.pick(rare));
  const auto* family = std::ranges::find(kFamilies, chosen, &Family::name);
  Traits names = family != kFamilies.end() ? members_of(*family) : Traits();
  names.push_back(chosen);
  return names;
}

}  // namespace morph::hunt
