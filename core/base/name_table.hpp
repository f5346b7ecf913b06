#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace linkhealth {

// A few dozen values by name, sorted in one block as C++23's flat_map keeps them. A GPU host builds, copies and writes
// thousands of such entries in every sweep, where a node for each costs more than all else.
// Adding or erasing an entry moves the others.
template <class T>
class NameTable {
public:
    using mapped_type = T;
    using Entry = std::pair<std::string, T>;
    using Iterator = typename std::vector<Entry>::iterator;
    using ConstIterator = typename std::vector<Entry>::const_iterator;

    NameTable() = default;
    // In any order. Of entries with one name, the first counts.
    explicit NameTable(std::vector<Entry> entries) : entries_(std::move(entries)) {
        const auto not_before = [](const Entry& one, const Entry& next) { return one.first >= next.first; };
        if (std::adjacent_find(begin(), end(), not_before) == end()) return;
        std::multimap<std::string, T> sorted(begin(), end());
        entries_.clear();
        for (auto& [name, value] : sorted) emplace(name, std::move(value));
    }
    bool operator==(const NameTable&) const = default;

    Iterator begin() { return entries_.begin(); }
    Iterator end() { return entries_.end(); }
    ConstIterator begin() const { return entries_.begin(); }
    ConstIterator end() const { return entries_.end(); }
    bool empty() const { return entries_.empty(); }
    std::size_t size() const { return entries_.size(); }
    void reserve(std::size_t count) { entries_.reserve(count); }

    ConstIterator lower_bound(std::string_view name) const { return begin() + position(name); }
    ConstIterator find(std::string_view name) const {
        const auto found = lower_bound(name);
        return found != end() && found->first == name ? found : end();
    }
    bool contains(std::string_view name) const { return find(name) != end(); }

    T& operator[](std::string_view name) { return emplace(name, T{}); }
    // Keeps a value that is there already.
    T& emplace(std::string_view name, T value) {
        if (empty() || entries_.back().first < name) return entries_.emplace_back(name, std::move(value)).second;
        const auto place = begin() + position(name);
        return (place->first == name ? place : entries_.emplace(place, name, std::move(value)))->second;
    }
    void erase(std::string_view name) {
        if (const auto found = find(name); found != end()) entries_.erase(found);
    }
    void erase_if(auto chosen) { std::erase_if(entries_, chosen); }

private:
    std::ptrdiff_t position(std::string_view name) const {
        return std::partition_point(begin(), end(), [&](const Entry& entry) { return entry.first < name; }) - begin();
    }

    std::vector<Entry> entries_;
};

}  // namespace linkhealth
