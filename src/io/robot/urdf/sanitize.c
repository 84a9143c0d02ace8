#include "io/robot/urdf/sanitize.h"

#include "io/common/files.h"
#include "io/common/memory.h"

#include <ctype.h>
#include <string.h>

enum {
    STL_HEADER_SIZE = 84,  /* 80 bytes of text, and the count of triangles */
    STL_TRIANGLE_SIZE = 50 /* a normal, three corners and two spare bytes */
};

#define SPACES " \t\r\n"
#define DIGITS "0123456789"

static _Noreturn void fail_in(import_job *job, const char *name, size_t line, const char *cause) {
    import_at(job, line ? "%.200s, line %zu" : "%.200s", name, line);
    import_fail(job, PHY_ERROR_FORMAT, "%s", cause);
}

/* A copy in lower case, with each line ending in "\n". Some exporters write their string's NUL, or pad with them. */
static char *plain_text(import_job *job, import_bytes bytes, const char *name, const char *complaint) {
    while (bytes.size > 0 && bytes.data[bytes.size - 1] == 0) {
        bytes.size--;
    }
    if (memchr(bytes.data, 0, bytes.size)) {
        fail_in(job, name, 0, complaint);
    }
    bytes = import_text(job, bytes);
    char *const text = import_allocate(job, bytes.size + 2, 1);
    char *out = text;
    for (const char *in = bytes.data; *in; in++) {
        in += in[0] == '\r' && in[1] == '\n';
        *out++ = (char)(*in == '\r' ? '\n' : tolower((unsigned char)*in));
    }
    *out = '\n';
    return text;
}

/* A facet with no area gets a normal such as "-1.#ind00" or "-nan(ind)" on Windows, which Assimp cannot parse. */
static void zero_normals(char *text) {
    while ((text = strstr(text, "normal")) != NULL) {
        text += strlen("normal");
        for (int i = 0; i < 3 && strspn(text, " \t") > 0; i++) {
            text += strspn(text, " \t");
            const size_t length = strcspn(text, SPACES);
            memset(text, '0', length);
            text += length;
        }
    }
}

/* Binary files may start with "solid" too, so the size decides. Some have bytes to spare. */
import_bytes robot_sanitize_stl(import_job *job, import_bytes bytes, const char *name) {
    static const char complaint[] = "it is neither STL text in UTF-8 nor a whole binary STL file";
    const uint64_t count = bytes.size < STL_HEADER_SIZE ? 0 : import_read_unsigned(bytes.data + STL_HEADER_SIZE - 4, 4);
    const uint64_t binary_size = STL_HEADER_SIZE + count * STL_TRIANGLE_SIZE;
    if (bytes.size == STL_HEADER_SIZE && count == 0) {
        return (import_bytes){NULL, 0};
    }
    if (binary_size <= bytes.size) {
        import_expect_triangles(job, (size_t)count);
        return (import_bytes){bytes.data, (size_t)binary_size};
    }
    char *text = plain_text(job, bytes, name, complaint);
    text += strspn(text, SPACES);
    if (!import_starts_with(text, "solid")) {
        fail_in(job, name, 0, complaint);
    }
    if (!strstr(text, "endsolid")) {
        fail_in(job, name, 0, "it is cut short: it has no \"endsolid\"");
    }
    zero_normals(text);
    return (import_bytes){text, strlen(text)};
}

typedef struct obj_writer {
    import_job *job;
    const char *name;
    size_t line;
    import_list text;
} obj_writer;

/* The length of the next word on the line, to which `text` is moved. A backslash continues the line. */
static size_t next_word(obj_writer *out, const char **text) {
    for (*text += strspn(*text, " \t"); import_starts_with(*text, "\\\n"); out->line++) {
        *text += 2 + strspn(*text + 2, " \t");
    }
    return strcspn(*text, SPACES "#\\");
}

/* Without a weight or a colour. Assimp drops a vertex with a number that starts with its point. */
static void write_vertex(obj_writer *out, const char **text) {
    import_append_text(out->job, &out->text, "v");
    for (int i = 0; i < 3; i++) {
        const size_t length = next_word(out, text);
        if (length == 0 || !strchr(DIGITS "+-.", **text) || strspn(*text, DIGITS "+-.e") != length) {
            fail_in(out->job, out->name, out->line, "a vertex needs three numbers, with \".\" as the decimal point");
        }
        import_append_text(out->job, &out->text, **text == '.' ? " 0" : " ");
        import_append_bytes(out->job, &out->text, *text, length);
        *text += length;
    }
    import_append_text(out->job, &out->text, "\n");
}

/* Without its corners' normals and texture coordinates. Returns how many corners it has. */
static size_t write_face(obj_writer *out, const char **text) {
    size_t count = 0;
    import_append_text(out->job, &out->text, "f");
    for (size_t length; (length = next_word(out, text)) > 0; *text += length, count++) {
        const char *index = *text + strspn(*text, "+0");
        import_append_text(out->job, &out->text, " ");
        import_append_bytes(out->job, &out->text, index, strcspn(index, SPACES "#\\/"));
        if (!strchr(DIGITS "-", *index)) {
            fail_in(out->job, out->name, out->line, "a face needs the numbers of its vertices, which count from 1");
        }
    }
    import_append_text(out->job, &out->text, "\n");
    return count;
}

/* Assimp would make a part of each group, and join objects of one name. So each object becomes a group of its own. */
import_bytes robot_sanitize_obj(import_job *job, import_bytes bytes, const char *name) {
    obj_writer out = {.job = job, .name = name, .line = 1};
    size_t objects = 0, triangles = 0;
    for (const char *text = plain_text(job, bytes, name, "it is not text in UTF-8"); *text; out.line++) {
        const size_t length = next_word(&out, &text);
        const int keyword = length == 1 ? *text++ : 0;
        if (keyword == 'v') {
            write_vertex(&out, &text);
        } else if (keyword == 'f') {
            const size_t corners = write_face(&out, &text);
            import_expect_triangles(job, triangles += corners > 2 ? corners - 2 : 0);
        } else if (keyword == 'o' && objects++ <= PHY_MAX_HULLS) { /* past that, the file is one hull anyway */
            import_append_text(job, &out.text, import_format(job, "g %zu\n", objects));
        }
        text += strcspn(text, "\n");
        text += *text != 0;
    }
    if (triangles == 0) {
        fail_in(job, name, 0, "it has no triangles");
    }
    return (import_bytes){out.text.items, out.text.count};
}
