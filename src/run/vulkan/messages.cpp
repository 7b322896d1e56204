#include "run/vulkan/messages.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <type_traits>

namespace morph::run {
namespace {

// Each message's fields are listed once, for both directions.
// clang-format off
auto message_fields(Features& m) { return std::tie(m.highest_version, m.capabilities); }
auto message_fields(DeviceInfo& m) {
  return std::tie(m.name, m.driver, m.vulkan_version, m.runs, m.features, m.subgroup_stages, m.subgroup_size);
}
auto message_fields(Greeting& m) { return std::tie(m.error, m.device); }
auto message_fields(Image& m) { return std::tie(m.format, m.width, m.height, m.depth, m.texels, m.levels, m.samples, m.halves_depth); }
auto message_fields(Inputs& m) {
  return std::tie(m.entry_point, m.groups, m.size, m.vertex_count, m.instance_count, m.buffers, m.push_constants, m.specialisations,
                  m.images, m.samplers, m.locations);
}
auto message_fields(Request& m) { return std::tie(m.module, m.inputs, m.task); }
auto message_fields(NumberPlaces& m) { return std::tie(m.type, m.offset, m.repeats); }
auto message_fields(Output& m) { return std::tie(m.sort, m.slot, m.format, m.width, m.bytes, m.declared, m.is_per_pixel); }
auto message_fields(Outcome& m) { return std::tie(m.status, m.reason, m.outputs); }
auto message_fields(Reply& m) { return std::tie(m.outcome, m.cpu_seconds, m.peak_bytes); }
// clang-format on

class Wire {
 public:
  // For writing.
  Wire() = default;
  explicit Wire(std::string received) : bytes_(std::move(received)), reading_(true) {}

  const std::string& bytes() const { return bytes_; }

  template <typename T>
  void carry(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      carry_bytes(&value, sizeof value);
    } else if constexpr (requires { value.resize(0); }) {
      carry_list(value);
    } else if constexpr (requires { typename T::mapped_type; }) {
      carry_map(value);
    } else {
      std::apply([this](auto&... fields) { (this->carry(fields), ...); }, message_fields(value));
    }
  }

 private:
  void carry_bytes(void* data, size_t size) {
    if (reading_) {
      position_ += bytes_.copy(static_cast<char*>(data), size, position_);
    } else {
      bytes_.append(static_cast<const char*>(data), size);
    }
  }

  template <typename List>
  void carry_list(List& list) {
    size_t size = list.size();
    carry(size);
    list.resize(size);
    if constexpr (std::is_trivially_copyable_v<typename List::value_type>) {
      carry_bytes(list.data(), size * sizeof(typename List::value_type));
    } else {
      for (auto& item : list) carry(item);
    }
  }

  template <typename Map>
  void carry_map(Map& map) {
    std::vector<typename Map::key_type> keys;
    keys.reserve(map.size());
    for (const auto& entry : map) keys.push_back(entry.first);
    carry(keys);
    for (const auto& key : keys) carry(map[key]);
  }

  std::string bytes_;
  size_t position_ = 0;
  bool reading_ = false;
};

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
void send_message(int socket, Message message) {
  Wire wire;
  wire.carry(message);
  const size_t size = wire.bytes().size();
  send_all(socket, {reinterpret_cast<const char*>(&size), sizeof size});
  send_all(socket, wire.bytes());
}

template <typename Message>
std::optional<Message> receive_message(int socket) {
  size_t size = 0;
  if (!receive_all(socket, {reinterpret_cast<char*>(&size), sizeof size})) return std::nullopt;
  std::string bytes(size, '\0');
  if (!receive_all(socket, bytes)) return std::nullopt;
  Message message;
  Wire(std::move(bytes)).carry(message);
  return message;
}

template void send_message(int, Greeting);
template void send_message(int, Request);
template void send_message(int, Reply);
template std::optional<Greeting> receive_message(int);
template std::optional<Request> receive_message(int);
template std::optional<Reply> receive_message(int);

}  // namespace morph::run
