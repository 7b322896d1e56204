#include "run/amber/amber.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "run/comparison/compare.h"
#include "run/images/texel.h"
#include "run/inputs/addresses.h"
#include "run/interface/layout.h"
#include "run/interface/numbers.h"
#include "run/vulkan/harness/harness.h"
#include "run/vulkan/needs.h"
#include "run/vulkan/supplies.h"
#include "spirv/tools.h"

namespace morph::run {
namespace {

constexpr size_t kAmberLineValues = 16;

constexpr std::string_view kIdleFragmentShader = R"(SHADER fragment idle SPIRV-ASM TARGET_ENV spv1.0
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %1 "main"
OpExecutionMode %1 OriginUpperLeft
%2 = OpTypeVoid
%3 = OpTypeFunction %2
%1 = OpFunction %2 None %3
%4 = OpLabel
OpReturn
OpFunctionEnd
END
)";

// Amber has those of Vulkan 1.0 by their own names, and these few with a prefix.
std::string amber_feature(const std::string& feature) {
  const std::map<std::string_view, std::string_view> prefixes = {{"variablePointers", "VariablePointerFeatures"},
                                                                 {"shaderFloat16", "Float16Int8Features"},
                                                                 {"shaderInt8", "Float16Int8Features"},
                                                                 {"vulkanMemoryModel", "VulkanMemoryModelFeatures"}};
  if (is_vulkan_1_0_feature(feature)) return feature;
  for (const auto& [start, prefix] : prefixes) {
    if (feature.starts_with(start)) return fmt::format("{}.{}", prefix, feature);
  }
  if (feature == "shaderZeroInitializeWorkgroupMemory") return "ZeroInitializeWorkgroupMemoryFeatures." + feature;
  if (feature == "shaderSubgroupExtendedTypes") return "ShaderSubgroupExtendedTypesFeatures." + feature;
  const bool storage = feature.starts_with("storage") || feature.starts_with("uniformAndStorage");
  if (!storage) fail("Amber cannot enable {}", feature);
  return fmt::format("Storage{}BitFeatures.{}", feature.find("16") != std::string::npos ? 16 : 8, feature);
}

// "shuffleRelative" for "SHUFFLE_RELATIVE".
std::string amber_operation(std::string_view operation) {
  std::string name;
  for (size_t at = 0; at < operation.size(); ++at) {
    name += operation[at] == '_' ? operation[++at] : static_cast<char>(std::tolower(operation[at]));
  }
  return name;
}

std::string amber_name(std::string_view sort, Slot slot) {
  return fmt::format("{}_{}_{}{}", sort, slot.set, slot.binding,
                     slot.element != 0 ? fmt::format("_{}", slot.element) : "");
}

std::string amber_numbers(const Bytes& bytes, size_t from, size_t to, NumberType type) {
  std::string text;
  for (size_t offset = from; offset < to; offset += type.bytes()) {
    const auto size = static_cast<uint32_t>(std::min<size_t>(type.bytes(), to - offset));
    const auto number = type.decimal(load_bits(bytes, offset, size));
    if (!number) fail("Amber cannot hold an infinity or a NaN");
    text += " " + *number;
  }
  return text;
}

std::string amber_data(const Bytes& bytes, NumberType type) {
  std::string text = "DATA\n";
  const size_t line = kAmberLineValues * type.bytes();
  for (size_t offset = 0; offset < bytes.size(); offset += line) {
    text += fmt::format(" {}\n", amber_numbers(bytes, offset, std::min(offset + line, bytes.size()), type));
  }
  return text + "END";
}

std::string_view amber_buffer_use(const Resource& resource) {
  switch (resource.sort) {
    case Resource::Sort::UniformBuffer:
      return "uniform";
    case Resource::Sort::StorageBuffer:
      return "storage";
    case Resource::Sort::SampledImage:
      return "sampled_image";
    case Resource::Sort::CombinedImageSampler:
      return "combined_image_sampler";
    case Resource::Sort::StorageImage:
      return "storage_image";
    case Resource::Sort::UniformTexelBuffer:
      return "uniform_texel_buffer";
    case Resource::Sort::StorageTexelBuffer:
      return "storage_texel_buffer";
    case Resource::Sort::AccelerationStructure:
      fail("the script cannot describe an acceleration structure");
    default:
      fail("Amber has no input attachments");
  }
}

class AmberWriter {
 public:
  explicit AmberWriter(const Harness& harness)
      : harness_(harness), module_(harness.module), inputs_(harness.inputs), interface_(reflect(module_, inputs_)) {}

  std::string script(const Outcome& expected) {
    // Lavapipe compiles while Amber waits for the fence.
    line("#!amber\nSET ENGINE_DATA fence_timeout_ms 60000");
    declare_needs();
    if (const auto reason = why_only_compiled(interface_)) fail("{}", *reason);
    if (addressed_count(inputs_) != 0) fail("Amber cannot put device addresses in a buffer");
    const bool compute = interface_.stage == spv::ExecutionModelGLCompute;
    if (compute) attach_tested("compute");
    if (interface_.stage == spv::ExecutionModelFragment) prepare_fragment();
    if (interface_.stage == spv::ExecutionModelVertex) prepare_vertex();
    if (interface_.push_constants) {
      line("BUFFER push_constants DATA_TYPE uint32 {}", amber_data(inputs_.push_constants, {}));
      pipeline_.emplace_back("BIND BUFFER push_constants AS push_constant");
    }
    for (const Resource& resource : bindings_of(interface_, inputs_)) bind(resource);
    line("\nPIPELINE {} pipeline\n  {}\nEND\n", compute ? "compute" : "graphics", fmt::join(pipeline_, "\n  "));
    if (compute) {
      line("RUN pipeline {}\n", fmt::join(inputs_.groups, " "));
    } else {
      const bool points = harness_.topology == Harness::Topology::Points;
      line("CLEAR pipeline\nRUN pipeline DRAW_ARRAY AS {} START_IDX 0 COUNT {}{}\n",
           points ? "POINT_LIST" : "TRIANGLE_LIST", harness_.vertex_count,
           harness_.instance_count > 1 ? fmt::format(" INSTANCE_COUNT {}", harness_.instance_count) : "");
    }
    if (expected.status != Status::Result)
      line("# Nothing is expected: the interpreter's answer is {}.", status_name(expected.status));
    for (const Output& output : expected.outputs) expect(output);
    return std::move(text_);
  }

 private:
  template <typename... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    text_ += fmt::format(format, std::forward<Args>(args)...) + '\n';
  }

  void declare_needs() {
    const bool is_compute = interface_.stage == spv::ExecutionModelGLCompute;
    const bool is_vertex = interface_.stage == spv::ExecutionModelVertex;
    if (!is_compute && !is_vertex && interface_.stage != spv::ExecutionModelFragment) {
      fail("scripts are written only for compute, fragment and vertex shaders");
    }
    Needs needs = needs_of(module_, interface_);
    if (inputs_.draws_point) needs.features.insert("largePoints");
    if (!needs.alternatives.empty()) fail("Amber cannot enable {}", needs.alternatives[0][0]);
    // Amber has no name for this feature, which every device with the extension has.
    const std::string demote = "VK_EXT_shader_demote_to_helper_invocation";
    if (needs.features.erase("shaderDemoteToHelperInvocation") != 0 &&
        std::ranges::count(needs.extensions, demote, &Needs::Extension::name) == 0) {
      needs.extensions.push_back({demote});
    }
    if (needs.features.contains("shaderSubgroupExtendedTypes")) {
      needs.extensions.push_back({"VK_KHR_shader_subgroup_extended_types"});
    }
    // A property, which Amber cannot ask about.
    if (needs.features.erase("subgroupQuadOperationsInAllStages") != 0) line("# Needs quadOperationsInAllStages.");
    if (const auto problem = validation_error(module_.words(), {.target_env = "vulkan1.3"})) {
      fail("Amber cannot relax Vulkan's rules: {}", *problem);
    }
    for (const Needs::Extension& extension : needs.extensions) line("DEVICE_EXTENSION {}", extension.name);
    for (const std::string& feature : needs.features) line("DEVICE_FEATURE {}", amber_feature(feature));
    for (const std::string& operation : needs.subgroup_operations) {
      line("DEVICE_FEATURE SubgroupSupportedOperations.{}", amber_operation(operation));
    }
    if (!needs.subgroup_operations.empty()) {
      line("DEVICE_FEATURE SubgroupSupportedStages.{}", is_compute ? "compute" : (is_vertex ? "vertex" : "fragment"));
    }
  }

  void declare_shader(std::string_view stage, std::string_view name, const Words& words) {
    std::string source = disassemble(words);
    // Amber ends a shader at these letters, even inside a string, where the assembler drops a backslash.
    for (size_t at = 0; (at = source.find("END", at)) != std::string::npos;) source.insert(++at, "\\");
    line("\nSHADER {} {} SPIRV-ASM TARGET_ENV spv1.{}\n{}END\n", stage, name, words[1] >> 8 & 0xff, source);
  }

  void attach_tested(std::string_view stage) {
    const std::string name = interface_.name();
    if (name.empty() ||
        !std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == ':'; })) {
      fail("Amber cannot spell the entry point's name");
    }
    declare_shader(stage, "tested", module_.words());
    std::string attach = "ATTACH tested ENTRY_POINT " + name;
    for (const auto& [id, constant] : specialisable_constants(module_)) {
      if (!inputs_.specialisations.contains(id)) continue;
      if (NumberType::of(constant.type()).width != 32) fail("Amber specialises only 32-bit constants");
      attach += fmt::format(" SPECIALIZE {} AS uint32 {}", id, specialised_value(constant, inputs_.specialisations));
    }
    pipeline_.push_back(attach);
  }

  // Amber draws nothing without vertex data.
  void add_unread_vertices(uint32_t count) {
    line("BUFFER unread DATA_TYPE float SIZE {} FILL 0", count);
    pipeline_.emplace_back("VERTEX_DATA unread LOCATION 0");
  }

  void prepare_fragment() {
    declare_shader("vertex", "covering", harness_.companions.at(0));
    pipeline_.emplace_back("ATTACH covering");
    attach_tested("fragment");
    add_unread_vertices(3);
    pipeline_.push_back(fmt::format("FRAMEBUFFER_SIZE {0} {0}", inputs_.size));
    uint32_t next = 0;
    for (const auto& [location, format] : location_formats(interface_.outputs)) {
      if (location != next++) fail("Amber allows no gap between colour outputs");
      const std::string& name = names_[{Output::Sort::Colour, {0, location}}] = fmt::format("colour_{}", location);
      line("BUFFER {} FORMAT {}", name, vulkan_format(format).name);
      pipeline_.push_back(fmt::format("BIND BUFFER {} AS color LOCATION {}", name, location));
    }
  }

  void prepare_vertex() {
    attach_tested("vertex");
    line("{}", kIdleFragmentShader);
    pipeline_.emplace_back("ATTACH idle");
    pipeline_.emplace_back("FRAMEBUFFER_SIZE 1 1");
    if (interface_.inputs.empty()) add_unread_vertices(inputs_.vertex_count);
    for (const auto& [location, format] : location_formats(interface_.inputs)) {
      const Bytes bytes = attribute_bytes(interface_, inputs_, location);
      line("BUFFER attribute_{} DATA_TYPE {} {}", location, vulkan_format(format).name,
           amber_data(bytes, NumberType::of(format)));
      pipeline_.push_back(fmt::format("VERTEX_DATA attribute_{0} LOCATION {0}", location));
    }
  }

  std::string declare_buffer(Slot slot) {
    const std::string& name = names_[{Output::Sort::Buffer, slot}] = amber_name("buffer", slot);
    line("BUFFER {} DATA_TYPE uint32 {}", name, amber_data(inputs_.buffers.at(slot), {}));
    return name;
  }

  std::string declare_image(const Resource& resource, Slot slot) {
    const Image& image = inputs_.images.at(slot);
    if (resource.is_layered() || resource.dim() == spv::DimCube) fail("Amber has no layered or cube images");
    if (image.levels > 1) fail("Amber cannot fill the levels of an image");
    const std::string_view format = resource.compared ? "D32_SFLOAT" : vulkan_format(image.format).name;
    if (format.ends_with("PACK32")) fail("Amber cannot fill an image of {}", format);
    const std::string& name = names_[{Output::Sort::Image, slot}] = amber_name("image", slot);
    std::string shape = fmt::format("DIM_2D WIDTH {} HEIGHT {}", image.width, image.height);
    if (resource.dim() == spv::Dim1D) shape = fmt::format("DIM_1D WIDTH {}", image.width);
    if (resource.dim() == spv::Dim3D)
      shape = fmt::format("DIM_3D WIDTH {} HEIGHT {} DEPTH {}", image.width, image.height, image.depth);
    const std::string data = amber_data(image.texels, NumberType::of(image.format));
    if (resource.is_texel_buffer()) {
      line("BUFFER {} DATA_TYPE {} {}", name, format, data);
    } else {
      line("IMAGE {} FORMAT {} {} {}", name, format, shape, data);
    }
    return name;
  }

  std::string declare_sampler(const Resource& resource, Slot slot) {
    const Sampler sampler = sampler_at(inputs_, slot);
    std::string name = amber_name("sampler", slot);
    line(
        "SAMPLER {0} MAG_FILTER {1} MIN_FILTER {1} ADDRESS_MODE_U {2} ADDRESS_MODE_V {2} ADDRESS_MODE_W {2} MAX_LOD "
        "0.0{3}",
        name, sampler.linear ? "linear" : "nearest", sampler.repeat ? "repeat" : "clamp_to_edge",
        resource.compared ? " COMPARE on COMPARE_OP less" : "");
    return name;
  }

  void bind(const Resource& resource) {
    const bool combined = resource.sort == Resource::Sort::CombinedImageSampler;
    std::vector<std::string> names;
    for (uint32_t element = 0; element < resource.count; ++element) {
      const Slot slot = resource.slot(element);
      if (combined && sampler_at(inputs_, slot) != sampler_at(inputs_, resource.slot())) {
        fail("Amber gives an array of combined image samplers only one sampler");
      }
      if (resource.is_buffer()) {
        names.push_back(declare_buffer(slot));
      } else {
        names.push_back(resource.has_image() ? declare_image(resource, slot) : declare_sampler(resource, slot));
      }
    }
    const bool sampler = resource.sort == Resource::Sort::Sampler;
    std::string use = sampler ? "" : fmt::format(" AS {}", amber_buffer_use(resource));
    if (combined) use += " SAMPLER " + declare_sampler(resource, resource.slot());
    pipeline_.push_back(fmt::format("BIND {}{} {}{} DESCRIPTOR_SET {} BINDING {}", sampler ? "SAMPLER" : "BUFFER",
                                    names.size() > 1 ? "_ARRAY" : "", fmt::join(names, " "), use, resource.set,
                                    resource.binding));
  }

  // Amber's checks start at a whole texel, so exact channels that follow an inexact one are left out.
  void expect(const Output& output) {
    const auto name = names_.find({output.sort, output.slot});
    if (name == names_.end()) return;
    const bool buffer = output.sort == Output::Sort::Buffer;
    const NumberType type = buffer ? NumberType() : NumberType::of(output.format);
    const size_t texel = buffer ? type.bytes() : texel_format(output.format).bytes();
    const auto is_exact = [&](size_t offset) {
      if (offset + type.bytes() > output.certainty.size()) return false;
      return std::ranges::count(std::span(output.certainty).subspan(offset, type.bytes()), Certainty::Exact) ==
                 type.bytes() &&
             type.decimal(load_bits(output.bytes, offset, type.bytes()));
    };
    for (size_t start = 0; start < output.bytes.size();) {
      size_t end = start;
      while (end < start + kAmberLineValues * type.bytes() && is_exact(end)) end += type.bytes();
      if (end != start)
        line("EXPECT {} IDX {} EQ{}", name->second, start, amber_numbers(output.bytes, start, end, type));
      start = std::max(start + texel, (end + texel - 1) / texel * texel);
    }
    if (type == NumberType{'f', 32}) expect_within_bounds(output, name->second, texel);
  }

  // One tolerance serves all the channels of a texel, up to the first that has no bounds.
  void expect_within_bounds(const Output& output, const std::string& name, size_t texel) {
    for (auto range = output.ranges.begin(); range != output.ranges.end();) {
      const size_t start = range->first_byte() / texel * texel;
      double tolerance = 0;
      size_t end = start;
      for (; end < start + texel; end += sizeof(float)) {
        const bool is_bounded = range != output.ranges.end() && range->first_byte() == end;
        if (!is_bounded && output.certainty[end] != Certainty::Exact) break;
        if (is_bounded) tolerance = std::max(tolerance, (range->high - range->low) / 2);
        range += is_bounded ? 1 : 0;
      }
      while (range != output.ranges.end() && range->first_byte() < start + texel) ++range;
      if (tolerance == 0) continue;
      line("EXPECT {} IDX {} TOLERANCE {:.12f} EQ{}", name, start, tolerance + 1e-12,
           amber_numbers(output.bytes, start, end, {'f', 32}));
    }
  }

  const Harness& harness_;
  const Module& module_;
  const Inputs& inputs_;
  Interface interface_;
  std::string text_;
  std::vector<std::string> pipeline_;
  std::map<std::pair<Output::Sort, Slot>, std::string> names_;
};

// As the buffer that the captured shader fills.
Output as_captured(const Harness& harness, Slot slot, const Outcome& expected) {
  Output buffer{.sort = Output::Sort::Buffer, .slot = slot, .bytes = harness.inputs.buffers.at(slot)};
  buffer.certainty.resize(buffer.bytes.size(), Certainty::Undefined);
  for (const auto& [part, first_word] : harness.captured) {
    const Output* output = output_at(expected, part.sort, part.slot);
    if (output == nullptr || output->bytes.size() != part.bytes.size()) continue;
    const size_t start = size_t{first_word} * sizeof(Word);
    std::ranges::copy(output->bytes, buffer.bytes.data() + start);
    std::ranges::copy(output->certainty, buffer.certainty.data() + start);
    // These words are compared as integers, and a float's zero may have either sign.
    for (size_t offset = 0; part.format == spv::ImageFormatRgba32f && offset < part.bytes.size(); offset += 4) {
      if (load_bits(output->bytes, offset, 4) << 33 == 0) buffer.certainty[start + offset] = Certainty::Inexact;
    }
  }
  return buffer;
}

}  // namespace

std::string amber_script(const Module& module, const Inputs& inputs, const Outcome& expected) {
  const Harness harness = make_harness(module, inputs);
  Outcome captured = expected;
  if (harness.buffer) captured.outputs.push_back(as_captured(harness, *harness.buffer, expected));
  return AmberWriter(harness).script(captured);
}

}  // namespace morph::run
