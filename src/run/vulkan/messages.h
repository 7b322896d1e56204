#pragma once

#include <optional>
#include <string>

#include "run/vulkan/runner.h"

// What a runner and its worker say to each other over a socket. Both are the same build.
namespace morph::run {

struct Opening {
  // As in Driver.
  std::string device;
};

struct Greeting {
  // Empty if there is a device.
  std::string error;
  DeviceInfo device;
};

struct Request {
  Words module;
  Inputs inputs;
  DriverTask task = DriverTask::Run;
};

struct Reply {
  Status status = Status::Result;
  std::string reason;
  std::vector<Output> outputs;
  double cpu_seconds = 0;
  uint64_t peak_bytes = 0;
  // Says only that the device is being given its work. Another reply follows.
  bool is_submission = false;
};

// Does nothing if the other end has gone.
template <typename Message>
void send_message(int socket, const Message& message);

// Nothing if the other end has gone, or has sent something else.
template <typename Message>
std::optional<Message> receive_message(int socket);

}  // namespace morph::run
