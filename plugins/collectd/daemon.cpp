#include "collectd/daemon.hpp"

#include <array>
#include <exception>

#define HAVE_CONFIG_H 1
extern "C" {
#include <core/daemon/plugin.h>
}

namespace linkhealth::collectd {
namespace {

constexpr const char* plugin_name = "linkhealth";

// The arrays start as zeros.
template <std::size_t Size>
void copy_into(char (&target)[Size], const std::string& text) {
    text.copy(target, Size - 1);
}

// An exception that left a callback would abort the whole daemon.
template <class Call>
int guarded(Call call) noexcept {
    try {
        call();
        return 0;
    } catch (const std::exception& error) {
        plugin_log(LOG_ERR, "linkhealth plugin: %s", error.what());
    } catch (...) {
        plugin_log(LOG_ERR, "linkhealth plugin: unknown exception");
    }
    return -1;
}

Setting setting_of(const oconfig_item_t& item) {
    Setting setting{item.key, {}, item.children_num > 0};
    for (int i = 0; i < item.values_num; ++i) {
        const oconfig_value_t& value = item.values[i];
        if (value.type == OCONFIG_TYPE_STRING) setting.values.emplace_back(value.value.string);
        if (value.type == OCONFIG_TYPE_NUMBER) setting.values.push_back(std::to_string(value.value.number));
        if (value.type == OCONFIG_TYPE_BOOLEAN)
            setting.values.emplace_back(value.value.boolean != 0 ? "true" : "false");
    }
    return setting;
}

int on_config(oconfig_item_t* block) {
    return guarded([&] {
        for (int i = 0; i < block->children_num; ++i) configure(setting_of(block->children[i]));
    });
}

int on_read(user_data_t* /*unused*/) {
    guarded([] { request_reading(plugin_get_interval()); });
    return 0;  // anything else would double the interval
}

}  // namespace

void dispatch(const std::vector<Value>& values, std::uint64_t interval) {
    const cdtime_t now = cdtime();
    for (const Value& value : values) {
        value_t number{};
        const bool is_gauge = std::holds_alternative<double>(value.number);
        if (is_gauge) number.gauge = std::get<double>(value.number);
        if (!is_gauge) number.derive = std::get<std::int64_t>(value.number);
        value_list_t list{.values = &number, .values_len = 1, .time = now, .interval = interval};
        copy_into(list.plugin, plugin_name);
        copy_into(list.plugin_instance, value.instance);
        copy_into(list.type, is_gauge ? "gauge" : "derive");
        copy_into(list.type_instance, value.name);
        plugin_dispatch_values(&list);
    }
}

void dispatch(const Notification& notification) {
    constexpr std::array severities{NOTIF_OKAY, NOTIF_WARNING, NOTIF_FAILURE};
    notification_t sent{.severity = severities[static_cast<std::size_t>(notification.severity)], .time = cdtime()};
    copy_into(sent.message, notification.message);
    copy_into(sent.host, hostname_g);
    copy_into(sent.plugin, plugin_name);
    copy_into(sent.plugin_instance, notification.instance);
    copy_into(sent.type, "gauge");
    copy_into(sent.type_instance, notification.name);
    plugin_dispatch_notification(&sent);
}

void log_error(const std::string& message) { plugin_log(LOG_ERR, "linkhealth plugin: %s", message.c_str()); }

}  // namespace linkhealth::collectd

extern "C" __attribute__((visibility("default"))) void module_register() {
    using namespace linkhealth::collectd;
    plugin_register_complex_config(plugin_name, on_config);
    plugin_register_init(plugin_name, [] { return guarded(start); });
    plugin_register_complex_read(nullptr, plugin_name, on_read, 0, nullptr);
    plugin_register_shutdown(plugin_name, [] { return guarded(stop); });
}
