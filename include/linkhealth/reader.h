/* The interface of a linkhealth site reader: a shared object, listed in readers.site, that exports these two functions.
 *
 * Each object is loaded in a worker process of its own and called from one thread, with a deadline. The resident
 * sampler keeps it loaded from call to call; a single sweep calls it once. It must only read the hardware.
 */
#ifndef LINKHEALTH_READER_H
#define LINKHEALTH_READER_H

#ifdef __cplusplus
extern "C" {
#endif

enum { linkhealth_reader_interface = 1 };

/* Returns linkhealth_reader_interface. An object that returns another number is not called again. */
__attribute__((visibility("default"))) int linkhealth_reader_version(void);

/* Takes one reading. `root` goes before /sys, /proc and /dev, and is "" on a real host.
 *
 * On success, returns 0 and points `*text` at a JSON object of the form of a snapshot's "readings". Otherwise returns
 * any other number, and points `*text` at the reason. The text is UTF-8, ends in a zero byte, belongs to the reader,
 * and must last until the next call.
 */
__attribute__((visibility("default"))) int linkhealth_reader_read(const char* root, const char** text);

#ifdef __cplusplus
}
#endif

#endif
