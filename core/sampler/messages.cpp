#include "sampler/messages.hpp"

#include "base/json_codec.hpp"

namespace linkhealth {

std::string encode_message(const Job& job) { return to_json(job); }
std::string encode_message(const Reply& reply) { return to_json(reply); }
std::string encode_message(const SamplerMemory& memory) { return to_json(memory); }
std::string encode_message(const ReaderSettings& settings) { return to_json(settings); }
Result<Job> decode_job(std::string_view json) { return from_json<Job>(json); }
Result<Reply> decode_reply(std::string_view json) { return from_json<Reply>(json); }
Result<SamplerMemory> decode_sampler_memory(std::string_view json) { return from_json<SamplerMemory>(json); }

}  // namespace linkhealth
