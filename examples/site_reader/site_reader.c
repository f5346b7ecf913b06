/* A site reader for a link that linkhealth does not know. Some agent keeps "1 12" in /run/uplink: whether the link is
 * up, and how often it has dropped. linkhealth then judges it like any port, with history and flapping.
 */
#include <errno.h>
#include <linkhealth/reader.h>
#include <stdio.h>
#include <string.h>

int linkhealth_reader_version(void) { return linkhealth_reader_interface; }

int linkhealth_reader_read(const char* root, const char** text) {
    static char answer[512];
    *text = answer;

    char path[4096];
    snprintf(path, sizeof path, "%s/run/uplink", root);
    FILE* file = fopen(path, "r");
    if (file == NULL) {
        snprintf(answer, sizeof answer, "/run/uplink: %s", strerror(errno));
        return 1;
    }
    int up = 0;
    unsigned long drops = 0;
    const int fields = fscanf(file, "%d %lu", &up, &drops);
    fclose(file);
    if (fields != 2) {
        *text = "/run/uplink does not hold two numbers";
        return 1;
    }

    snprintf(answer, sizeof answer,
             "{\"ports\": [{\"label\": \"uplink\","
             "  \"link\": {\"value\": {\"state\": \"%s\"}},"
             "  \"counters\": {\"value\": {\"totals\": {\"link_downs\": %lu}}}}]}",
             up ? "up" : "down", drops);
    return 0;
}
