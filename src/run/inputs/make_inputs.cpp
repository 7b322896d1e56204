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
#include "run/inputs/addresses.h"
#include "run/interface/address_members.h"
#include "run/interface/layout.h"
#include "run/stages/stage.h"

// Tame values keep real shaders defined. Integers are small, as they may be indices, and those that stand alone are not
// zero, as they may be divisors. Floats are multiples of 1/16, so that sums and products stay exact.
namespace morph::run {
namespace {

constexpr uint32_t kRuntimeDescriptors = 4;
constexpr uint32_t kMinRuntimeLength = 256;
constexpr uint32_t kSampledExtent = 8;
constexpr uint32_t kImageLayers = 4;
constexpr uint32_t kImageLevels = 4;
constexpr uint32_t kImageSamples = 8;
// A chain of addresses ends in a null after this many.
constexpr uint32_t kLongestChain = 4;
// The items of an array of addresses take turns among this many memories.
constexpr uint32_t kMemoriesOfMember = 2;
// What lies behind a pointer is repeated to fill this much, as the shader may step from one to the next.
constexpr uint64_t kRepeatedBytes = 32 << 10;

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

InputField field_of(Stream stream, Slot slot, uint32_t member, bool is_integer) {
  const std::array key = {static_cast<Word>(stream), slot.set, slot.binding, member};
  return {static_cast<uint32_t>(hash_words(key)), is_integer};
}

// The same for every item of an array.
uint32_t member_key(Type type, const Words& path) {
  uint32_t key = 0;
  for (const Word index : path) {
    if (type.is_struct()) key = key * 31 + index + 1;
    type = type.part(index);
  }
  return key;
}

void list_field(InputField field, const InputOptions& options) {
  if (options.fields != nullptr && std::ranges::count(*options.fields, field) == 0) options.fields->push_back(field);
}

class InputMaker {
 public:
  InputMaker(const Module& module, const InputOptions& options, Inputs& inputs)
      : interface_(reflect(module, inputs)),
        launch_(interface_.is_runnable() ? launch_of(interface_, inputs) : Launch{.reach = interface_.local_size}),
        addresses_(module),
        options_(options),
        style_(options.style),
        seed_(options.styled_seed()),
        numbers_(module, style_, seed_),
        inputs_(inputs) {}

  void complete() {
    for (const Resource& resource : interface_.resources) {
      const uint32_t count = resource.count != 0 ? resource.count : kRuntimeDescriptors * std::min(style_.room, 8U);
      is_used_ = resource.used;
      for (uint32_t element = 0; element < count; ++element) add_descriptor(resource, resource.slot(element));
    }
    is_used_ = true;
    if (interface_.push_constants) {
      fill_block(interface_.push_constants, false, Stream::PushConstants, {}, inputs_.push_constants);
    }
    if (interface_.shader_record) {
      fill_block(interface_.shader_record, false, Stream::Buffer, kShaderRecordSlot,
                 inputs_.buffers[kShaderRecordSlot]);
    }
    add_locations();
  }

 private:
  bool is_styled() const {
    return options_.fields != nullptr || style_.integers != Values::Tame || style_.floats != Values::Tame ||
           !style_.exceptions.empty();
  }

  uint64_t styled(InputField field, uint32_t width, uint64_t tame) {
    if (!is_used_) return tame;
    if (listed_.insert(field).second) list_field(field, options_);
    return numbers_.bits(field, width, tame);
  }

  // Vulkan does not filter them.
  bool samples_integers() const {
    return std::ranges::any_of(interface_.resources, [](const Resource& resource) {
      return resource.has_image() && !resource.is_storage_image() && resource.texel_component().is_int();
    });
  }

  void spend(uint64_t bytes) {
    spent_ += std::min(bytes, kMaxInputBytes + 1);
    if (spent_ > kMaxInputBytes) fail("the inputs need more than the limit of {} MiB", kMaxInputBytes / kMebibyte);
  }

  uint32_t reach(size_t axis) const {
    return static_cast<uint32_t>(std::min<uint64_t>(launch_.reach[axis], kMaxInputBytes));
  }

  uint32_t runtime_length() const {
    // Compute shaders often handle a few items each.
    uint64_t length = interface_.is_runnable() && stage_of(interface_.stage)->has_workgroups ? 16 : 1;
    for (size_t axis = 0; axis < 3; ++axis) length = std::min(length * reach(axis), kMaxInputBytes);
    return static_cast<uint32_t>(std::min(std::max<uint64_t>(length, kMinRuntimeLength) * style_.room, kMaxInputBytes));
  }

  void add_descriptor(const Resource& resource, Slot slot) {
    spend(sizeof(Image));
    if (resource.is_buffer()) {
      fill_block(resource.type, resource.sort == Resource::Sort::StorageBuffer, Stream::Buffer, slot,
                 inputs_.buffers[slot]);
    }
    if (resource.has_image() && !inputs_.images.contains(slot)) inputs_.images[slot] = make_image(resource, slot);
    if (resource.has_sampler())
      inputs_.samplers.emplace(slot, Sampler{style_.filters_linearly && !samples_integers(),
                                             stream_of(seed_, Stream::Sampler, resource.slot()).coin()});
  }

  // Keeps the bytes that are there.
  void fill_block(Type block, bool storage, Stream stream, Slot slot, Bytes& bytes) {
    const Layout layout(block, inputs_.specialisations);
    const uint64_t size = (layout.size(bytes.empty() ? runtime_length() : 0) + 3) / 4 * 4;
    fill({block, layout, storage, stream, slot, size}, size, bytes);
  }

  struct Filling {
    Type type;
    const Layout& layout;
    bool is_storage = false;
    Stream stream;
    Slot slot;
    // The type repeats at this distance.
    uint64_t stride = 0;
    // How many addresses lead to it.
    uint32_t depth = 0;
  };

  void fill(const Filling& what, uint64_t size, Bytes& bytes) {
    const size_t given = bytes.size();
    if (size <= given) return;
    spend(size - given);
    bytes.resize(size);
    Random random = stream_of(seed_, what.stream, what.slot);
    uint64_t end_of_address = 0;
    std::map<uint32_t, uint32_t> turns;
    for (uint64_t start = 0; start < size; start += what.stride) {
      what.layout.for_each_element(std::min(what.stride, size - start), [&](Element element) {
        element.offset += start;
        element.in_array |= what.stride < size;
        const uint64_t bits = number_for(what, element, random);
        if (element.offset < given || element.offset + sizeof(Word) == end_of_address) return true;
        const Type pointer = addresses_.pointer_at(what.type, element.path);
        if (!pointer || element.offset + sizeof(uint64_t) > size) {
          store_bits(bytes, element.offset, element.bytes(), bits);
          return true;
        }
        const uint32_t member = member_key(what.type, element.path);
        end_of_address = element.offset + sizeof(uint64_t);
        store_bits(bytes, element.offset, sizeof(uint64_t), address_for(what, pointer, member, turns[member]++));
        return true;
      });
    }
  }

  uint64_t number_for(const Filling& what, const Element& element, Random& random) {
    const uint64_t bits = element_bits(random, element, what.is_storage);
    if (!element.type.is_number() || !is_styled()) return bits;
    return styled(field_of(what.stream, what.slot, member_key(what.type, element.path), element.type.is_int()),
                  element.type.width(), bits);
  }

  // Pointers to the same sort of number may share a memory. One that holds addresses has to keep them.
  std::optional<Word> aliasing_class(Type pointee, const Layout& layout) const {
    if (!style_.aliases_addresses || addresses_.has_restrictions()) return std::nullopt;
    std::optional<Word> first;
    bool holds_addresses = false;
    layout.for_each_element(std::min(layout.size(1), kRepeatedBytes), [&](const Element& element) {
      first = first.value_or(element.type.is_float() ? element.type.width() : 0);
      holds_addresses |= static_cast<bool>(addresses_.pointer_at(pointee, element.path));
      return !holds_addresses;
    });
    return holds_addresses ? std::nullopt : first;
  }

  uint64_t address_for(const Filling& holder, Type pointer, uint32_t member, uint32_t turn) {
    const Words key = {static_cast<Word>(holder.stream), holder.depth == 0 ? holder.slot.set : holder.depth,
                       holder.depth == 0 ? holder.slot.binding : holder.type.id(), member, turn % kMemoriesOfMember};
    if (const auto known = memories_.find(key); known != memories_.end()) return known->second;
    uint32_t number = addressed_count(inputs_);
    if (holder.depth == kLongestChain || number == kMaxAddressedMemories) return 0;
    const Type pointee = pointer.pointee();
    const Layout layout(pointee, inputs_.specialisations);
    if (const auto shared = aliasing_class(pointee, layout)) number = aliased_.emplace(*shared, number).first->second;
    memories_[key] = made_up_address(number);
    const uint64_t whole = std::max<uint64_t>(layout.size(runtime_length()), 1);
    const uint64_t stride =
        std::max<uint64_t>(whole, decoration(pointer.module(), pointer.id(), spv::DecorationArrayStride).value_or(0));
    const bool is_sized = layout.size(0) == whole;
    const uint64_t count =
        is_sized ? std::clamp<uint64_t>(kRepeatedBytes * style_.room / stride, 1, runtime_length()) : 1;
    const Slot slot = addressed_slot(number);
    fill({pointee, layout, true, Stream::Buffer, slot, stride, holder.depth + 1}, (stride * count + 3) / 4 * 4,
         inputs_.buffers[slot]);
    return made_up_address(number);
  }

  Image image_shape(const Resource& resource) const {
    const spv::Dim dim = resource.dim();
    const bool by_texel = resource.fetched || resource.is_storage_image() || dim == spv::DimSubpassData;
    const auto extent = [&](size_t axis, uint32_t least) {
      return by_texel ? std::max(least, reach(axis)) * std::min(style_.room, 4U) : least;
    };
    Image image{.width = extent(0, kSampledExtent), .height = extent(1, kSampledExtent)};
    if (dim == spv::Dim3D || resource.is_layered()) image.depth = extent(2, kImageLayers);
    if (dim == spv::Dim1D || dim == spv::DimBuffer) image.height = 1;
    if (dim == spv::DimBuffer) image.width = runtime_length();
    if (dim == spv::DimCube) {
      image.width = image.height = std::max(image.width, image.height);
      image.depth *= 6;
    }
    if (resource.is_multisampled()) {
      image.samples = style_.room > 1 ? kImageSamples : 1;
    } else if (style_.has_mip_chains && resource.has_levels()) {
      image.levels = kImageLevels;
      image.halves_depth = dim == spv::Dim3D;
    }
    return image;
  }

  Image make_image(const Resource& resource, Slot slot) {
    Image image = image_shape(resource);
    const auto declared = static_cast<spv::ImageFormat>(resource.type[6]);
    image.format = resource.compared ? spv::ImageFormatR32f : wide_format(resource.texel_component());
    if (resource.is_storage_image() && declared != spv::ImageFormatUnknown) image.format = declared;
    const TexelFormat format = texel_format(image.format);
    const bool fits = uint64_t{image.width} * image.height <= kMaxInputBytes;
    const uint64_t size = fits ? image.texel_count() * format.bytes() : UINT64_MAX;
    spend(size);
    const InputField field = field_of(Stream::Image, slot, 0, format.is_integer());
    image.texels.resize(size);
    Random random = stream_of(seed_, Stream::Image, slot);
    for (uint64_t offset = 0; offset < size; offset += format.bytes()) {
      LocationValue texel;
      for (Word& channel : texel) {
        const uint32_t value = random.between(1, 16);
        channel = format.is_integer() ? value : std::bit_cast<Word>(static_cast<float>(value) / 16);
        // Depths lie between 0 and 1.
        if (!resource.compared) channel = static_cast<Word>(styled(field, 32, channel));
      }
      pack_texel(image.format, texel, std::span(image.texels).subspan(offset));
    }
    return image;
  }

  uint64_t location_bits(const Varying& input, Random& random) {
    if (input.type.scalar().is_bool()) return random.below(2);
    const bool is_int = input.type.scalar().is_int();
    const uint32_t width = std::max(input.type.width(), 32U);
    if (input.built_in == spv::BuiltInPointSize) return float_bits(1 + eighths(random, 7, 0), width);
    const uint64_t bits = is_int ? random.below(3) : float_bits(eighths(random, 7, is_fragment() ? 10 : 25), width);
    // A narrow input has to fit its type.
    if (input.type.width() < 32) return bits;
    if (input.location < kPayloadLocations) {
      return styled(field_of(Stream::Location, {0, input.location}, 0, is_int), width, bits);
    }
    const uint32_t member = member_key(input.variable.type().pointee(), input.path);
    return styled(field_of(Stream::Location, {1, input.location / kBuiltInLocations}, member, is_int), width, bits);
  }

  bool is_fragment() const { return interface_.stage == spv::ExecutionModelFragment; }

  void add_locations() {
    std::map<uint32_t, std::vector<LocationValue>> made;
    for (const Varying& input : interface_.inputs) {
      const uint64_t count = launch_.input_values(input.rate);
      spend(std::min(count, kMaxInputBytes) * sizeof(LocationValue));
      for (uint32_t lane = 0; lane < input.type.lanes(); ++lane) {
        const uint32_t word = input.first_word(lane);
        std::vector<LocationValue>& values = made[word / 4];
        values.resize(std::max(count, values.size()));
        Random random = stream_of(seed_, Stream::Location, {0, word});
        for (LocationValue& value : values) {
          const uint64_t bits = location_bits(input, random);
          value[word % 4] = static_cast<Word>(bits);
          if (input.type.width() == 64) value[(word + 1) % 4] = static_cast<Word>(bits >> 32);
        }
      }
    }
    const bool repeats_first = is_fragment() && style_.has_equal_corners;
    for (const auto& [location, values] : made) {
      std::vector<LocationValue>& given = inputs_.locations[location];
      while (given.size() < values.size()) given.push_back(values[repeats_first ? 0 : given.size()]);
    }
  }

  Interface interface_;
  Launch launch_;
  AddressMembers addresses_;
  // The address that each member holds, and the number of the memory that each aliasing class shares.
  std::map<Words, uint64_t> memories_;
  std::map<Word, uint32_t> aliased_;
  const InputOptions& options_;
  const Style& style_;
  uint64_t seed_;
  NumberMaker numbers_;
  Inputs& inputs_;
  std::set<InputField> listed_;
  // Whether the shader can read what is being made.
  bool is_used_ = true;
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

Specialisations make_specialisations(const Module& module, const InputOptions& options) {
  NumberMaker numbers(module, options.style, options.styled_seed());
  Specialisations chosen;
  std::set<uint32_t> kept;
  for (const Inst constant : module.section(Section::Globals)) {
    const auto id =
        constant.type().is_scalar() ? decoration(module, constant.id(), spv::DecorationSpecId) : std::nullopt;
    if (!id) continue;
    Random random = stream_of(options.styled_seed(), Stream::Specialisation, {0, *id});
    if (random.coin() || decides_a_size(constant)) kept.insert(*id);
    uint64_t bits = specialisation_bits(random, constant);
    if (constant.type().is_number() && !kept.contains(*id)) {
      const InputField field = field_of(Stream::Specialisation, {0, *id}, 0, constant.type().is_int());
      list_field(field, options);
      bits = numbers.bits(field, constant.type().width(), bits);
    }
    chosen.emplace(*id, bits);
  }
  std::erase_if(chosen, [&](const auto& entry) { return kept.contains(entry.first); });
  return chosen;
}

}  // namespace

Inputs make_inputs(const Module& module, const InputOptions& options) {
  Inputs inputs{.entry_point = options.entry_point, .size = options.size};
  const Style& style = options.style;
  const Interface interface = reflect(module, inputs);
  if (interface.is_runnable()) stage_of(interface.stage)->make_up_launch(interface, style, inputs);
  if (options.styled_seed() != 0 && !style.keeps_default_constants)
    inputs.specialisations = make_specialisations(module, options);
  complete_inputs(module, options, inputs);
  pin_values(module, options.pinned, inputs);
  return inputs;
}

void complete_inputs(const Module& module, const InputOptions& options, Inputs& inputs) {
  if (inputs.size == 0 || inputs.size > kMaxFramebufferSize) fail("the size must be from 1 to {}", kMaxFramebufferSize);
  InputMaker(module, options, inputs).complete();
}

}  // namespace morph::run
