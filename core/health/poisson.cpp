#include <boost/math/special_functions/gamma.hpp>

#include "health/statistics.hpp"

namespace linkhealth {
namespace {

// From here on, inverting the gamma function is slow and the normal limit is exact to five digits.
constexpr double many_events = 1e5;
constexpr double z_95 = 1.6448536;

double gamma_quantile(double shape, double probability) {
    if (shape > many_events) return shape + std::copysign(z_95, probability - 0.5) * std::sqrt(shape);
    return boost::math::gamma_p_inv(shape, probability,
                                    boost::math::policies::make_policy(boost::math::policies::promote_double<false>()));
}

}  // namespace

double poisson_lower_bound(std::uint64_t count) {
    return count == 0 ? 0 : gamma_quantile(static_cast<double>(count), 0.05);
}

double poisson_upper_bound(std::uint64_t count) { return gamma_quantile(static_cast<double>(count) + 1, 0.95); }

}  // namespace linkhealth
