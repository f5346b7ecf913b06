#pragma once

#include <concepts>
#include <optional>
#include <utility>

#include "base/reflect.hpp"

namespace linkhealth {

// Why there is no value, from the least to the most worth telling.
LH_ENUM(Missing, unsupported, not_applicable, disabled, denied, failed, malformed, stale, timed_out)

// A value, or the reason why there is none. It never converts to zero.
template <class T>
class Reading {
public:
    using Value = T;

    Reading() = default;
    Reading(T value) : value_(std::move(value)) {}
    Reading(Missing reason) : reason_(reason) {}
    Reading(std::optional<T> value, Missing otherwise) : value_(std::move(value)), reason_(otherwise) {}

    explicit operator bool() const { return value_.has_value(); }
    const T& operator*() const { return *value_; }
    const T* operator->() const { return &*value_; }
    T value_or(T fallback) const { return value_.value_or(std::move(fallback)); }
    Missing reason() const { return reason_; }
    // This reading if it has a value, else the other.
    Reading or_else(const Reading& other) const { return value_ ? *this : other; }

    bool operator==(const T& other) const { return value_ == other; }
    bool operator==(const Reading& other) const {
        return value_ == other.value_ && (value_ || reason_ == other.reason_);
    }

private:
    std::optional<T> value_;
    Missing reason_ = Missing::unsupported;
};

}  // namespace linkhealth
