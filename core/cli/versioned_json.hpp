#pragma once

#include "base/json_writer.hpp"
#include "report/build_facts.hpp"
#include "report/observer.hpp"

namespace linkhealth {

// Opens a document that is kept for later, and so says which version wrote it.
inline void begin_versioned_object(JsonWriter& out) {
    out.begin_object();
    out.key("schema");
    out.count(report_schema);
    out.key("version");
    out.string(version);
}

}  // namespace linkhealth
