#include "report/finding_changes.hpp"

namespace linkhealth {

std::vector<Finding> FindingChanges::since_last(const Verdict& verdict) {
    std::vector<Finding> changes;
    decltype(open_) current;
    for (const Finding& finding : verdict.findings) {
        const auto known = open_.find({finding.subject, finding.code});
        const bool same = known != open_.end() && known->second.state == finding.state &&
                          known->second.cause == finding.cause && known->second.lanes == finding.lanes;
        if (!same) changes.push_back(finding);
        current[{finding.subject, finding.code}] = finding;
    }
    // A fault that the monitor can no longer see has not cleared.
    const bool sees_nothing = verdict.state == State::unknown && verdict.coverage.empty();
    const auto out_of_sight = [&](const Finding& finding) {
        const auto blind_to_it = [&](const Coverage& family) {
            return family.family == finding.family && std::ranges::count(family.unchecked, finding.subject) > 0;
        };
        return finding.family != Family::monitor &&
               (sees_nothing || std::ranges::any_of(verdict.coverage, blind_to_it));
    };
    for (auto& [key, finding] : open_) {
        if (current.contains(key)) continue;
        if (out_of_sight(finding)) {
            current[key] = std::move(finding);
        } else {
            changes.emplace_back(std::move(finding)).state = State::ok;
        }
    }
    open_ = std::move(current);
    return changes;
}

}  // namespace linkhealth
