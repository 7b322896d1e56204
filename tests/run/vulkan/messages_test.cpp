#include "run/vulkan/messages.h"

#include <gtest/gtest.h>
#include <sys/socket.h>

#include <thread>

#include "run/glsl_shaders.h"
#include "run/inputs/make_inputs.h"
#include "run/vulkan/protobuf_mapping.h"
#include "worker.pb.h"

namespace morph::run {

struct GrownSampler {
  bool linear = false;
  bool repeat = false;
  bool mirrored = false;
};
MAP_TO_PROTOBUF(GrownSampler, linear, repeat, mirrored);

namespace {

class MessagesTest : public test::GlslTest {
 protected:
  MessagesTest() {
    std::array<int, 2> ends{};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    near_ = FileDescriptor(ends[0]);
    far_ = FileDescriptor(ends[1]);
  }

  template <typename Message>
  Message carried(const Message& message) {
    const std::jthread sender([&] { send_message(near_.get(), message); });
    return receive_message<Message>(far_.get()).value_or(Message());
  }

  FileDescriptor near_;
  FileDescriptor far_;
};

TEST_F(MessagesTest, CarryEveryInput) {
  for (const Module& module : {resource_shader(), fragment_shader(), vertex_shader()}) {
    Request sent{module.words(), make_inputs(module, {.style = {.has_mip_chains = true}}), DriverTask::Compile};
    sent.inputs.entry_point = "not UTF-8: \xff";
    sent.inputs.specialisations = {{1, 0}, {3, ~uint64_t{0}}};
    // Protobuf leaves out a zero, which must not turn into the member's default.
    sent.inputs.vertex_count = 0;
    const Request received = carried(sent);
    EXPECT_EQ(received.module, sent.module);
    EXPECT_TRUE(received.inputs == sent.inputs);
    EXPECT_EQ(received.task, sent.task);
  }
}

TEST_F(MessagesTest, CarryOutputs) {
  Output output{Output::Sort::Image, {1, 2, 3}, spv::ImageFormatR32f, 4, {5, 0, 6}, {Certainty::Undefined}};
  output.declared = {{{'f', 16}, 8, {{32, 2}}}};
  const Reply received = carried(Reply{.status = Status::Rejected, .outputs = {output}, .cpu_seconds = 0.5});
  EXPECT_EQ(received.status, Status::Rejected);
  EXPECT_EQ(received.cpu_seconds, 0.5);
  ASSERT_EQ(received.outputs.size(), 1U);
  const Output& copy = received.outputs[0];
  EXPECT_TRUE(copy.slot == output.slot && copy.bytes == output.bytes && copy.certainty == output.certainty);
  EXPECT_EQ(copy.declared.at(0).type.name(), "f16");
  EXPECT_EQ(copy.declared.at(0).repeats.at(0).stride, 32U);
}

TEST_F(MessagesTest, RubbishIsNoMessage) {
  const std::string rubbish = "some driver's banner";
  ASSERT_GT(send(near_.get(), rubbish.data(), rubbish.size(), 0), 0);
  EXPECT_FALSE(receive_message<Reply>(far_.get()).has_value());
}

TEST(ProtobufMapping, RefusesAMemberThatTheSchemaLacks) {
  worker::Sampler message;
  EXPECT_THROW(mapping::write_message(GrownSampler(), message), Error);
}

}  // namespace
}  // namespace morph::run
