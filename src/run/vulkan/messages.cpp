#include "run/vulkan/messages.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>

#include "run/vulkan/protobuf_mapping.h"
#include "worker.pb.h"

namespace morph::run {

// If one of these does not compile, its struct has a new member. Add it here and to worker.proto.
MAP_TO_PROTOBUF(Features, highest_version, capabilities);
MAP_TO_PROTOBUF(DeviceInfo, name, driver, vulkan_version, runs, features, subgroup_stages, subgroup_size,
                has_quads_in_all_stages, is_software);
MAP_TO_PROTOBUF(Opening, device);
MAP_TO_PROTOBUF(Greeting, error, device);
MAP_TO_PROTOBUF(Slot, set, binding, element);
MAP_TO_PROTOBUF(Image, format, width, height, depth, texels, levels, samples, halves_depth);
MAP_TO_PROTOBUF(Sampler, linear, repeat);
MAP_TO_PROTOBUF(Inputs, entry_point, groups, size, vertex_count, instance_count, buffers, push_constants,
                specialisations, images, samplers, locations, primitive_count, patch_size, draws_point);
MAP_TO_PROTOBUF(Request, module, inputs, task);
MAP_TO_PROTOBUF(NumberType, kind, width);
MAP_TO_PROTOBUF(NumberPlaces::Repeat, stride, count);
MAP_TO_PROTOBUF(NumberPlaces, type, offset, repeats);
MAP_TO_PROTOBUF(Range, position, low, high, width, kind);
MAP_TO_PROTOBUF(Output, sort, slot, format, width, bytes, certainty, causes, ranges, origins, declared, is_per_pixel,
                item, row);
MAP_TO_PROTOBUF(Reply, status, reason, outputs, cpu_seconds, peak_bytes, is_submission);

namespace {

worker::Opening protobuf_for(const Opening& /*message*/) { return {}; }
worker::Greeting protobuf_for(const Greeting& /*message*/) { return {}; }
worker::Request protobuf_for(const Request& /*message*/) { return {}; }
worker::Reply protobuf_for(const Reply& /*message*/) { return {}; }

// Several times what inputs and outputs can take. A driver that writes to the wrong file could name any size.
constexpr uint32_t kLargestMessageBytes = 1024 * kMebibyte;

void send_all(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent < 0) return;
    bytes.remove_prefix(static_cast<size_t>(sent));
  }
}

bool receive_all(int socket, std::span<char> space) {
  while (!space.empty()) {
    const ssize_t received = TEMP_FAILURE_RETRY(recv(socket, space.data(), space.size(), 0));
    if (received <= 0) return false;
    space = space.subspan(static_cast<size_t>(received));
  }
  return true;
}

}  // namespace

template <typename Message>
void send_message(int socket, const Message& message) {
  auto protobuf = protobuf_for(message);
  mapping::write_message(message, protobuf);
  const std::string bytes = protobuf.SerializeAsString();
  const auto size = static_cast<uint32_t>(bytes.size());
  send_all(socket, {reinterpret_cast<const char*>(&size), sizeof size});
  send_all(socket, bytes);
}

template <typename Message>
std::optional<Message> receive_message(int socket) {
  uint32_t size = 0;
  if (!receive_all(socket, {reinterpret_cast<char*>(&size), sizeof size}) || size > kLargestMessageBytes) {
    return std::nullopt;
  }
  std::string bytes(size, '\0');
  Message message;
  auto protobuf = protobuf_for(message);
  if (!receive_all(socket, bytes) || !protobuf.ParseFromString(bytes)) return std::nullopt;
  mapping::read_message(message, protobuf);
  return message;
}

template void send_message(int, const Opening&);
template void send_message(int, const Greeting&);
template void send_message(int, const Request&);
template void send_message(int, const Reply&);
template std::optional<Opening> receive_message(int);
template std::optional<Greeting> receive_message(int);
template std::optional<Request> receive_message(int);
template std::optional<Reply> receive_message(int);

}  // namespace morph::run
