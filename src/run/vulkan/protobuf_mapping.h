#pragma once

#include <fmt/ranges.h>
#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>

#include <cstring>
#include <map>
#include <optional>
#include <tuple>
#include <type_traits>
#include <vector>

#include "base/error.h"

// Copies plain structs to and from protobuf messages that have the same fields, so that no field can be left behind.
namespace morph::run::mapping {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

template <typename Struct>
struct Members;

// Names every member of a struct, in order. The binding does not compile if one is missing.
#define MAP_TO_PROTOBUF(Struct, ...)                         \
  template <>                                                \
  struct mapping::Members<Struct> {                          \
    static constexpr std::string_view kNames = #__VA_ARGS__; \
    static auto of(auto& whole) {                            \
      auto& [__VA_ARGS__] = whole;                           \
      return std::tie(__VA_ARGS__);                          \
    }                                                        \
  }

template <typename First, typename Second>
struct Members<std::pair<First, Second>> {
  static constexpr std::string_view kNames = "key, value";
  static auto of(auto& entry) { return std::tie(entry.first, entry.second); }
};

template <typename T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <typename T>
concept Optional = requires(T value) {
  value.has_value();
};
template <typename T>
concept List = std::ranges::range<T>;
template <typename T>
concept ByteString = List<T> && sizeof(typename T::value_type) == 1 && requires(T text) {
  text.resize(0);
};

// The type in which protobuf holds a number.
template <Number T>
using Held = std::conditional_t<std::is_same_v<T, bool> || std::is_floating_point_v<T>, T,
                                std::conditional_t<sizeof(T) == sizeof(uint64_t), uint64_t, uint32_t>>;

template <typename T>
struct Accessors;
#define PROTOBUF_ACCESSORS(Type, Name)                                            \
  template <>                                                                     \
  struct Accessors<Type> {                                                        \
    static constexpr auto kGet = &google::protobuf::Reflection::Get##Name;        \
    static constexpr auto kAt = &google::protobuf::Reflection::GetRepeated##Name; \
    static constexpr auto kSet = &google::protobuf::Reflection::Set##Name;        \
    static constexpr auto kAdd = &google::protobuf::Reflection::Add##Name;        \
  }
PROTOBUF_ACCESSORS(bool, Bool);
PROTOBUF_ACCESSORS(uint32_t, UInt32);
PROTOBUF_ACCESSORS(uint64_t, UInt64);
PROTOBUF_ACCESSORS(float, Float);
PROTOBUF_ACCESSORS(double, Double);
#undef PROTOBUF_ACCESSORS

// Calls `visit` with each member and its field. Throws Error unless the two have the same names.
template <typename Struct, typename Visit>
void for_each_member(Struct& whole, const google::protobuf::Descriptor& schema, Visit visit) {
  using Listed = Members<std::remove_const_t<Struct>>;
  std::string names;
  for (int index = 0; index < schema.field_count(); ++index) {
    names.append(index != 0 ? ", " : "").append(schema.field(index)->name());
  }
  if (names != Listed::kNames) {
    fail("{}: {} must have the fields {}", schema.file()->name(), schema.name(), Listed::kNames);
  }
  int index = 0;
  std::apply([&](auto&... members) { (visit(members, schema.field(index++)), ...); }, Listed::of(whole));
}

template <typename T>
void write_message(const T& whole, Message& message);
template <typename T>
void read_message(T& whole, const Message& message);

// Sets the field, or adds an item to one that is repeated.
template <typename T>
void write_item(const T& item, Message& message, const FieldDescriptor* field) {
  const auto* access = message.GetReflection();
  const bool adds = field->is_repeated();
  if constexpr (Number<T>) {
    using Typed = Accessors<Held<T>>;
    (access->*(adds ? Typed::kAdd : Typed::kSet))(&message, field, static_cast<Held<T>>(item));
  } else if constexpr (ByteString<T>) {
    std::string bytes(std::string_view(reinterpret_cast<const char*>(item.data()), item.size()));
    adds ? access->AddString(&message, field, std::move(bytes)) : access->SetString(&message, field, std::move(bytes));
  } else {
    write_message(item, *(adds ? access->AddMessage(&message, field) : access->MutableMessage(&message, field)));
  }
}

template <typename T>
void read_item(T& item, const Message& message, const FieldDescriptor* field, int index = 0) {
  const auto* access = message.GetReflection();
  const bool indexed = field->is_repeated();
  if constexpr (Number<T>) {
    using Typed = Accessors<Held<T>>;
    item =
        static_cast<T>(indexed ? (access->*Typed::kAt)(message, field, index) : (access->*Typed::kGet)(message, field));
  } else if constexpr (ByteString<T>) {
    std::string spare;
    const std::string& bytes = indexed ? access->GetRepeatedStringReference(message, field, index, &spare)
                                       : access->GetStringReference(message, field, &spare);
    item.resize(bytes.size());
    bytes.copy(reinterpret_cast<char*>(item.data()), bytes.size());
  } else {
    read_message(item,
                 indexed ? access->GetRepeatedMessage(message, field, index) : access->GetMessage(message, field));
  }
}

// Protobuf itself stops the program if a type is wrong. An optional member's field is repeated.
template <typename T>
void write_field(const T& member, Message& message, const FieldDescriptor* field) {
  constexpr bool kRepeats = Optional<T> || (List<T> && !ByteString<T>);
  if (kRepeats != field->is_repeated()) fail("{} must {}be repeated", field->full_name(), kRepeats ? "" : "not ");
  if constexpr (Optional<T>) {
    if (member) write_item(*member, message, field);
  } else if constexpr (kRepeats) {
    for (const auto& item : member) write_item(item, message, field);
  } else {
    write_item(member, message, field);
  }
}

template <typename T>
void read_field(T& member, const Message& message, const FieldDescriptor* field) {
  const int count = field->is_repeated() ? message.GetReflection()->FieldSize(message, field) : 0;
  if constexpr (Optional<T>) {
    member.reset();
    if (count != 0) read_item(member.emplace(), message, field);
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (int index = 0; index < count; ++index) {
      std::pair<typename T::key_type, typename T::mapped_type> entry;
      read_item(entry, message, field, index);
      member.insert(std::move(entry));
    }
  } else if constexpr (List<T> && !ByteString<T>) {
    if constexpr (requires { member.resize(0); }) member.resize(static_cast<size_t>(count));
    int index = 0;
    for (auto& item : member) {
      if (index < count) read_item(item, message, field, index++);
    }
  } else {
    read_item(member, message, field);
  }
}

template <typename T>
void write_message(const T& whole, Message& message) {
  if constexpr (List<T>) {
    write_field(whole, message, message.GetDescriptor()->field(0));
  } else {
    for_each_member(whole, *message.GetDescriptor(),
                    [&](const auto& member, const FieldDescriptor* field) { write_field(member, message, field); });
  }
}

template <typename T>
void read_message(T& whole, const Message& message) {
  if constexpr (List<T>) {
    read_field(whole, message, message.GetDescriptor()->field(0));
  } else {
    for_each_member(whole, *message.GetDescriptor(),
                    [&](auto& member, const FieldDescriptor* field) { read_field(member, message, field); });
  }
}

}  // namespace morph::run::mapping
