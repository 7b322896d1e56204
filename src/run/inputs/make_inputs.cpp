#include "run/inputs/make_inputs.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "base/error.h"
#include "base/limits.h"
#include "base/random.h"
#include "ir/annotations.h"
#include "ir/constants.h"
#include "run/images/texel.h"
#include "run/interface/interface.h"
#include "run/interface/layout.h"

// The values keep real shaders defined. Integers are small, as they may be indices, and those that stand alone are not
// zero, as they may be divisors. Floats are multiples of 1/16, so that sums and products stay exact.
namespace morph::run {
namespace {

constexpr uint32_t kRuntimeDescriptors = 4;
constexpr uint32_t kMinRuntimeLength = 256;
constexpr uint32_t kSampledExtent = 8;
constexpr uint32_t kImageLayers = 4;

enum class Stream : uint8_t { Buffer, Image, Sampler, PushConstants, Location, Specialisation };

Random stream_of(uint64_t seed, Stream stream, Slot slot = {}) {
  const Words key = {static_cast<Word>(stream), slot.set, slot.binding, slot.element};
  return Random(Random(seed).next() ^ hash_words(key));
}

float eighths(Random& random, uint32_t most, uint32_t percent_negative) {
  const float magnitude = static_cast<float>(random.between(1, most)) / 8;
  return random.percent(percent_negative) ? -magnitude : magnitude;
}

// The diagonal outweighs the rest, so the matrix has an inverse.
float matrix_entry(Random& random, const Words& path) {
  if (path.back() == path[path.size() - 2]) return random.pick({1.0F, 1.0F, 2.0F});
  return random.pick({0.0F, 0.0F, 0.25F, -0.25F, 0.125F});
}

uint64_t element_bits(Random& random, const Element& element, bool storage) {
  const bool is_data = storage && element.in_array;
  if (element.type.is_int()) return is_data ? random.below(16) : random.pick({1U, 1U, 2U, 2U, 3U});
  if (!element.type.is_float()) return 0;
  const float value = element.in_matrix ? matrix_entry(random, element.path) : eighths(random, 16, is_data ? 20 : 0);
  return float_bits(value, element.type.width());
}

class InputMaker {
 public:
  InputMaker(const Module& module, uint64_t seed, Inputs& inputs)
      : interface_(reflect(module, inputs)), seed_(seed), inputs_(inputs) {}

  void complete() {
    for (const Resource& resource : interface_.resources) {
      const uint32_t count = resource.count != 0 ? resource.count : kRuntimeDescriptors;
      for (uint32_t element = 0; element < count; ++element) add_descriptor(resource, resource.slot(element));
    }
    if (interface_.push_constants) {
      fill_block(interface_.push_constants, false, stream_of(seed_, Stream::PushConstants), inputs_.push_constants);
    }
    add_locations();
  }

 private:
  void spend(uint64_t bytes) {
    spent_ += std::min(bytes, kMaxInputBytes + 1);
    if (spent_ > kMaxInputBytes) fail("the inputs need more than the limit of {} MiB", kMaxInputBytes / kMebibyte);
  }

  // How far the invocations' coordinates reach.
  uint32_t reach(size_t axis) const {
    if (interface_.stage == spv::ExecutionModelFragment) return axis < 2 ? inputs_.size : 1;
    if (interface_.stage == spv::ExecutionModelVertex) return axis == 0 ? inputs_.vertex_count : 1;
    return static_cast<uint32_t>(
        std::min(uint64_t{interface_.local_size[axis]} * inputs_.groups[axis], kMaxInputBytes));
  }

  uint32_t runtime_length() const {
    // Compute shaders often handle a few items each.
    uint64_t length = interface_.stage == spv::ExecutionModelGLCompute ? 16 : 1;
    for (size_t axis = 0; axis < 3; ++axis) length = std::min(length * reach(axis), kMaxInputBytes);
    return std::max(static_cast<uint32_t>(length), kMinRuntimeLength);
  }

  void add_descriptor(const Resource& resource, Slot slot) {
    spend(sizeof(Image));
    if (resource.is_buffer()) {
      fill_block(resource.type, resource.sort == Resource::Sort::StorageBuffer, stream_of(seed_, Stream::Buffer, slot),
                 inputs_.buffers[slot]);
    }
    if (resource.has_image() && !inputs_.images.contains(slot)) inputs_.images[slot] = make_image(resource, slot);
    if (resource.has_sampler())
      inputs_.samplers.emplace(slot, Sampler{false, stream_of(seed_, Stream::Sampler, resource.slot()).coin()});
  }

  // Keeps the bytes that are there.
  void fill_block(Type block, bool storage, Random random, Bytes& bytes) {
    const Layout layout(block, inputs_.specialisations);
    const size_t given = bytes.size();
    const uint64_t size = (layout.size(given != 0 ? 0 : runtime_length()) + 3) / 4 * 4;
    if (size <= given) return;
    spend(size - given);
    bytes.resize(size);
    layout.for_each_element(size, [&](const Element& element) {
      const uint64_t bits = element_bits(random, element, storage);
      if (element.offset >= given) store_bits(bytes, element.offset, element.bytes(), bits);
      return true;
    });
  }

  Image image_shape(const Resource& resource) const {
    const spv::Dim dim = resource.dim();
    const bool by_texel = resource.fetched || resource.is_storage_image() || dim == spv::DimSubpassData;
    const auto extent = [&](size_t axis, uint32_t least) { return std::max(least, by_texel ? reach(axis) : 1); };
    Image image{.width = extent(0, kSampledExtent), .height = extent(1, kSampledExtent)};
    if (dim == spv::Dim3D || resource.is_layered()) image.depth = extent(2, kImageLayers);
    if (dim == spv::Dim1D || dim == spv::DimBuffer) image.height = 1;
    if (dim == spv::DimBuffer) image.width = runtime_length();
    if (dim == spv::DimCube) {
      image.width = image.height = std::max(image.width, image.height);
      image.depth *= 6;
    }
    return image;
  }

  Image make_image(const Resource& resource, Slot slot) {
    Image image = image_shape(resource);
    const auto declared = static_cast<spv::ImageFormat>(resource.type[6]);
    image.format = resource.compared ? spv::ImageFormatR32f : wide_format(resource.texel_component());
    if (resource.is_storage_image() && declared != spv::ImageFormatUnknown) image.format = declared;
    const TexelFormat format = texel_format(image.format);
    const uint64_t size = std::min(uint64_t{image.width} * image.height, kMaxInputBytes) * image.depth * format.bytes();
    spend(size);
    image.texels.resize(size);
    Random random = stream_of(seed_, Stream::Image, slot);
    for (uint64_t offset = 0; offset < size; offset += format.bytes()) {
      LocationValue texel;
      for (Word& channel : texel) {
        const uint32_t value = random.between(1, 16);
        channel = format.is_integer() ? value : std::bit_cast<Word>(static_cast<float>(value) / 16);
      }
      pack_texel(image.format, texel, std::span(image.texels).subspan(offset));
    }
    return image;
  }

  void add_locations() {
    const bool fragment = interface_.stage == spv::ExecutionModelFragment;
    const uint32_t count = fragment ? 3 : inputs_.vertex_count;
    std::map<uint32_t, std::vector<LocationValue>> made;
    for (const Varying& input : interface_.inputs) {
      spend(uint64_t{count} * sizeof(LocationValue));
      for (uint32_t lane = 0; lane < input.type.lanes(); ++lane) {
        const uint32_t word = input.first_word(lane);
        std::vector<LocationValue>& values = made[word / 4];
        values.resize(count);
        Random random = stream_of(seed_, Stream::Location, {0, word});
        for (LocationValue& value : values) {
          const uint64_t bits = input.type.scalar().is_int() ? random.below(3)
                                                             : float_bits(eighths(random, 7, fragment ? 10 : 25),
                                                                          std::max(input.type.width(), 32U));
          value[word % 4] = static_cast<Word>(bits);
          if (input.type.width() == 64) value[(word + 1) % 4] = static_cast<Word>(bits >> 32);
        }
      }
    }
    for (const auto& [location, values] : made) {
      std::vector<LocationValue>& given = inputs_.locations[location];
      while (given.size() < count) given.push_back(values[given.size()]);
    }
  }

  Interface interface_;
  uint64_t seed_;
  Inputs& inputs_;
  uint64_t spent_ = 0;
};

// Whether a constant decides the length of an array or the size of a workgroup.
bool decides_a_size(Inst constant) {
  std::set<Id> seen = {constant.id()};
  for (Ids pending = {constant.id()}; !pending.empty();) {
    const Id id = pending.back();
    pending.pop_back();
    if (decoration(constant.module(), id, spv::DecorationBuiltIn)) return true;
    for (const Use use : constant.module().uses(id)) {
      const Inst user = use.inst();
      if (Type(user) || user.is(spv::OpExecutionModeId)) return true;
      if (user.is_global() && user.id() != 0 && seen.insert(user.id()).second) pending.push_back(user.id());
    }
  }
  return false;
}

// An integer stays at or below its default, which is often the most that the shader allows.
uint64_t specialisation_bits(Random& random, Inst constant) {
  const Type type = constant.type();
  if (type.is_bool()) return random.below(2);
  if (type.is_float()) return float_bits(eighths(random, 16, 0), type.width());
  const uint64_t usual = specialised_value(constant, {});
  return usual == 0 ? random.below(3) : random.between(1, static_cast<uint32_t>(std::min<uint64_t>(usual, 8)));
}

Specialisations make_specialisations(const Module& module, uint64_t seed) {
  Specialisations chosen;
  std::set<uint32_t> kept;
  for (const Inst constant : module.section(Section::Globals)) {
    const auto id =
        constant.type().is_scalar() ? decoration(module, constant.id(), spv::DecorationSpecId) : std::nullopt;
    if (!id) continue;
    Random random = stream_of(seed, Stream::Specialisation, {0, *id});
    if (random.coin() || decides_a_size(constant)) kept.insert(*id);
    chosen.emplace(*id, specialisation_bits(random, constant));
  }
  std::erase_if(chosen, [&](const auto& entry) { return kept.contains(entry.first); });
  return chosen;
}

}  // namespace

Inputs make_inputs(const Module& module, const InputOptions& options) {
  Inputs inputs{.entry_point = options.entry_point, .size = options.size};
  if (options.seed != 0) inputs.specialisations = make_specialisations(module, options.seed);
  complete_inputs(module, options.seed, inputs);
  pin_values(module, options.pinned, inputs);
  return inputs;
}

void complete_inputs(const Module& module, uint64_t seed, Inputs& inputs) {
  if (inputs.size == 0 || inputs.size > kMaxFramebufferSize) fail("the size must be from 1 to {}", kMaxFramebufferSize);
  InputMaker(module, seed, inputs).complete();
}

}  // namespace morph::run
