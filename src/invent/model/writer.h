#pragma once

#include <array>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "invent/model/types.h"

namespace morph::invent {

void append_instruction(Words& words, spv::Op opcode, const Words& operands);
Words joined(Words first, const Words& second);

// A module that only grows, one section at a time.
class Writer {
 public:
  enum class Section : uint8_t {
    Imports,
    EntryPoint,
    Modes,
    Sources,
    Names,
    Processes,
    Annotations,
    Globals,
    Functions
  };

  explicit Writer(Types& types) : types_(types) {}

  Id fresh() { return bound_++; }
  void add(Section section, spv::Op opcode, const Words& operands);
  void add_function(const Words& words);
  void require(spv::Capability capability) { capabilities_.insert(capability); }
  void require(std::string_view extension) { extensions_.emplace(extension); }
  bool has(spv::Capability capability) const { return capabilities_.contains(capability); }
  Id import(const std::string& name);
  Id string(const std::string& text);
  void decorate(Id id, spv::Decoration decoration, const Words& operands = {});
  void name(Id id, std::string_view name);

  // Declares the type if this is its first mention.
  Id id_of(const Type* type);
  // A new instruction among the globals.
  Id declare(spv::Op opcode, const Type* type, const Words& operands);
  // The same, unless there is one already.
  Id declare_once(spv::Op opcode, const Type* type, const Words& operands);
  Id scalar(Element element, uint64_t bits);
  Id word(Word value) { return scalar(kUint32, value); }

  Words finish(Word version) const;

 private:
  Words operands_of(const Type& type);
  void decorate_layout(const Type& type);

  Types& types_;
  Id bound_ = 1;
  std::array<Words, static_cast<size_t>(Section::Functions) + 1> sections_;
  std::set<Word> capabilities_;
  std::set<std::string> extensions_;
  std::map<std::string, Id> imports_;
  std::map<std::string, Id> strings_;
  std::map<Words, Id> declared_;
};

// A number as the operands of OpConstant or OpSwitch.
Words literal_of(Element element, uint64_t bits);

}  // namespace morph::invent
