// A device lists the shapes and types in which it multiplies cooperative matrices, and may do anything with others.

#include <algorithm>

#include "run/interface/specialisation.h"
#include "run/vulkan/support.h"

namespace morph::run {
namespace {

constexpr spv::Op kOpMatrixType = to_opcode(4456);

#ifdef VK_KHR_cooperative_matrix
constexpr spv::Op kOpMatrixMulAdd = to_opcode(4459);
constexpr Word kSaturatingOperand = 0x10;

// A times B plus C, with the result last.
struct Multiplication {
  std::array<VkComponentTypeKHR, 4> components;
  // M, N and K.
  std::array<uint32_t, 3> sizes;
  bool saturates = false;
  Word scope = 0;
  // Then any multiple of each size will do.
  bool is_flexible = false;
  uint32_t workgroup_invocations = 0;
};

std::vector<Multiplication> multiplications_of(const Device& vk) {
  std::vector<Multiplication> all;
  for (const auto& row :
       enumerate_vulkan(VkCooperativeMatrixPropertiesKHR{VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR},
                        vk.GetPhysicalDeviceCooperativeMatrixPropertiesKHR, vk.physical)) {
    all.push_back({{row.AType, row.BType, row.CType, row.ResultType},
                   {row.MSize, row.NSize, row.KSize},
                   row.saturatingAccumulation != VK_FALSE,
                   row.scope});
  }
#ifdef VK_NV_cooperative_matrix2
  if (!vk.abilities.has("cooperativeMatrixFlexibleDimensions")) return all;
  const VkCooperativeMatrixFlexibleDimensionsPropertiesNV blank{
      VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_FLEXIBLE_DIMENSIONS_PROPERTIES_NV};
  for (const auto& row :
       enumerate_vulkan(blank, vk.GetPhysicalDeviceCooperativeMatrixFlexibleDimensionsPropertiesNV, vk.physical)) {
    all.push_back({{row.AType, row.BType, row.CType, row.ResultType},
                   {row.MGranularity, row.NGranularity, row.KGranularity},
                   row.saturatingAccumulation != VK_FALSE,
                   row.scope,
                   true,
                   row.workgroupInvocations});
  }
#endif
  return all;
}

// An integer's sign is the multiplication's to say. The encoded floats are not in every release of the headers.
VkComponentTypeKHR component_type(Type scalar, bool is_signed) {
  const auto doublings = static_cast<Word>(std::countr_zero(scalar[0] / 8));
  Word number = (is_signed ? VK_COMPONENT_TYPE_SINT8_KHR : VK_COMPONENT_TYPE_UINT8_KHR) + doublings;
  if (scalar.is_float()) number = VK_COMPONENT_TYPE_FLOAT16_KHR + doublings - 1;
  if (!scalar.is_number()) {
    constexpr Word kBfloat16 = 1000141000;
    constexpr Word kFloat8E4M3 = 1000491002;
    constexpr Word kEncodingE4M3 = 4214;
    number = scalar[0] == 16 ? kBfloat16 : kFloat8E4M3 + scalar[1] - kEncodingE4M3;
  }
  return static_cast<VkComponentTypeKHR>(number);
}

class MatrixCheck {
 public:
  MatrixCheck(const Device& device, const Interface& interface, const Inputs& inputs)
      : offered_(multiplications_of(device)), size_(interface.local_size), inputs_(inputs) {}

  // Its use is 0 for A, 1 for B and 2 for C or the result.
  bool has_type(Inst type) const {
    const auto use = static_cast<size_t>(operand(type, 4));
    return std::ranges::any_of(offered_, [&](const Multiplication& row) {
      const auto fits_as = [&](size_t role) { return fits(row, type, role, false) || fits(row, type, role, true); };
      return use <= 2 && (fits_as(use) || (use == 2 && fits_as(3)));
    });
  }

  bool has_multiplication(Inst inst) const {
    const Word flags = inst[3];
    return std::ranges::any_of(offered_, [&](const Multiplication& row) {
      for (size_t role = 0; role < 4; ++role) {
        if (!fits(row, role < 3 ? inst.def(role).type() : inst.type(), role, (flags >> role & 1) != 0)) return false;
      }
      return row.saturates == ((flags & kSaturatingOperand) != 0);
    });
  }

  uint64_t operand(Inst type, size_t word) const { return specialised_value(type.def(word), inputs_.specialisations); }

 private:
  bool fits(const Multiplication& row, Inst type, size_t role, bool is_signed) const {
    // Every device with flexible sizes allows this much.
    constexpr uint64_t kLargestFlexibleSize = 256;
    const auto has_size = [&](uint64_t size, uint32_t listed) {
      return row.is_flexible ? size != 0 && size % listed == 0 && size <= kLargestFlexibleSize : size == listed;
    };
    const bool fits_workgroup =
        row.scope != spv::ScopeWorkgroup || row.workgroup_invocations == size_[0] * size_[1] * size_[2];
    return row.components[role] == component_type(Type(type.def(0)), is_signed) && row.scope == operand(type, 1) &&
           has_size(operand(type, 2), row.sizes[role == 1 ? 2 : 0]) &&
           has_size(operand(type, 3), row.sizes[role == 0 ? 2 : 1]) && fits_workgroup;
  }

  std::vector<Multiplication> offered_;
  std::array<uint32_t, 3> size_;
  const Inputs& inputs_;
};
#endif

}  // namespace

bool has_cooperative_matrices(const Module& module) {
  return std::ranges::any_of(module.section(Section::Globals), [](Inst global) { return global.is(kOpMatrixType); });
}

#ifdef VK_KHR_cooperative_matrix
void require_matrix_support(const Device& device, const Module& module, const Interface& interface,
                            const Inputs& inputs) {
  const AbilityStructures& offered = device.abilities.structures();
  if ((offered.matrix_limits.cooperativeMatrixSupportedStages & stage_bit(interface.stage)) == 0) {
    fail("the device lacks cooperative matrices in this stage");
  }
  const uint32_t subgroup = std::max(offered.properties11.subgroupSize, offered.properties13.maxSubgroupSize);
  if (interface.local_size[0] % subgroup != 0) fail("cooperative matrices need whole subgroups of {}", subgroup);
  const MatrixCheck check(device, interface, inputs);
  for (const Inst type : module.section(Section::Globals)) {
    if (!type.is(kOpMatrixType) || check.has_type(type)) continue;
    fail("the device lacks such {} by {} cooperative matrices", check.operand(type, 2), check.operand(type, 3));
  }
  for_each_instruction(module, [&](Inst inst) {
    if (inst.is(kOpMatrixMulAdd) && !check.has_multiplication(inst)) {
      fail("the device lacks such a multiplication of cooperative matrices");
    }
  });
}
#else
void require_matrix_support(const Device&, const Module&, const Interface&, const Inputs&) {
  fail("this build's Vulkan headers lack cooperative matrices");
}
#endif

}  // namespace morph::run
