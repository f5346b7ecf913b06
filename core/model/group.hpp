#pragma once

#include <optional>
#include <string>
#include <utility>

#include "base/reading.hpp"

namespace linkhealth {

// Why a whole group of fields could not be read.
struct Gap {
    Missing reason = Missing::unsupported;
    std::string detail;
    std::string remedy;
    bool worked_before = false;  // set by the history
    LH_FIELDS(reason, detail, remedy, worked_before)
};

// Fields that one source read at one moment. The merge takes a group whole, so two sources' counters never mix.
// A reader sets `value` or `gap`, or neither for a group that it has nothing to say about; the worker stamps the rest.
template <class T>
struct Group {
    std::optional<T> value;
    std::optional<Gap> gap;
    std::string source;
    double uptime_s = 0;
    LH_FIELDS(source, uptime_s, value, gap)

    Group& operator=(T read) {
        value = std::move(read);
        gap.reset();
        return *this;
    }
    Group& operator=(Gap why) {
        value.reset();
        gap = std::move(why);
        return *this;
    }
    explicit operator bool() const { return value.has_value(); }
    const T& operator*() const { return *value; }
    const T* operator->() const { return &*value; }
    T& operator*() { return *value; }
    T* operator->() { return &*value; }
    bool empty() const { return !value && !gap; }
};

// Calls visit(name, group) for each Group among a struct's fields.
template <class Owner, class Visit>
void for_each_group(Owner& owner, Visit visit) {
    for_each_field(owner, [&](std::string_view name, auto& member) {
        if constexpr (is_instance_of<std::remove_cvref_t<decltype(member)>, Group>) visit(name, member);
    });
}

}  // namespace linkhealth
