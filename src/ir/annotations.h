#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/module.h"

// Names and decorations.
namespace morph {

// Whether the use only names or decorates its id.
bool is_annotation(Use use);

// Every OpDecorate and OpMemberDecorate, of any form, that applies to the id, also through a group. In module order.
std::vector<Inst> decorations(const Module& module, Id id);

// The decoration's first parameter, or 0 if it has none. Nothing if the decoration is absent.
std::optional<Word> decoration(const Module& module, Id id, spv::Decoration which);
std::optional<Word> member_decoration(const Module& module, Id structure, uint32_t member, spv::Decoration which);

// From OpName and OpMemberName; empty if there is none.
std::string name_of(const Module& module, Id id);
std::string member_name_of(const Module& module, Id structure, uint32_t member);

void decorate(Module& module, Id id, spv::Decoration which);
void copy_decorations(Module& module, Id from, Id to);
void erase_annotations(Module& module, Id id);

}  // namespace morph
