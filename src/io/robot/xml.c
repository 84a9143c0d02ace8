#include "io/robot/xml.h"

#include "io/common/files.h"
#include "io/common/memory.h"

#include <expat.h>
#include <string.h>

typedef struct xml_builder {
    import_job *job;
    XML_Parser parser;
    const char *file;
    xml_element document; /* the root's parent */
    xml_element *open;
    size_t count, depth;
    char *text_end;                 /* in a block that holds each element's text in turn */
    const char *name, **attributes; /* of the element being added */
} xml_builder;

static void at_line(import_job *job, const char *file, unsigned long line, const char *element) {
    import_at(job, element ? "%.120s%sline %lu, <%.60s>" : "%.120s%sline %lu", file, *file ? ", " : "", line, element);
}

void robot_xml_at(import_job *job, const xml_element *element, const char *file) {
    at_line(job, file, element->line, element->name);
}

static void at_parser(const xml_builder *builder) {
    at_line(builder->job, builder->file, XML_GetCurrentLineNumber(builder->parser), NULL);
}

static const char *copy_text(char **storage, const char *text) {
    const size_t size = strlen(text) + 1;
    const char *copy = memcpy(*storage, text, size);
    *storage += size;
    return copy;
}

/* One allocation holds the element, its list of attributes and all their text. */
static xml_element *copy_element(import_job *job, const char *name, const char **attributes) {
    size_t count = 0, text_size = strlen(name) + 1;
    for (; attributes[count]; count++) {
        text_size += strlen(attributes[count]) + 1;
    }
    xml_element *element = import_allocate(job, 1, sizeof *element + (count + 1) * sizeof(char *) + text_size);
    element->attributes = (const char **)(element + 1);
    char *storage = (char *)(element->attributes + count + 1);
    element->name = copy_text(&storage, name);
    for (size_t i = 0; i < count; i++) {
        element->attributes[i] = copy_text(&storage, attributes[i]);
    }
    return element;
}

static void add_element(void *context) {
    xml_builder *builder = context;
    if (++builder->count > PHY_IMPORT_MAX_NODES || ++builder->depth > PHY_IMPORT_MAX_DEPTH) {
        at_parser(builder);
        import_fail(builder->job, PHY_ERROR_LIMIT, "the document is past the limit of %d elements, or a depth of %d",
                    PHY_IMPORT_MAX_NODES, PHY_IMPORT_MAX_DEPTH);
    }
    xml_element *element = copy_element(builder->job, builder->name, builder->attributes), *parent = builder->open;
    element->line = XML_GetCurrentLineNumber(builder->parser);
    element->text = ++builder->text_end;
    element->parent = parent;
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = element;
    parent->last_child = builder->open = element;
}

static void refuse_document_type(void *context) {
    const xml_builder *builder = context;
    at_parser(builder);
    import_fail(builder->job, PHY_ERROR_UNSUPPORTED, "a DOCTYPE that declares entities or defaults is not read");
}

static void XMLCALL on_start(void *context, const XML_Char *name, const XML_Char **attributes) {
    xml_builder *builder = context;
    builder->name = name;
    builder->attributes = attributes;
    if (!import_guard(builder->job, add_element, builder)) {
        XML_StopParser(builder->parser, XML_FALSE);
    }
}

static void XMLCALL on_end(void *context, const XML_Char *name) {
    xml_builder *builder = context;
    (void)name;
    if (builder->job->status == PHY_OK) {
        builder->open = builder->open->parent;
        builder->depth--;
    }
}

static void XMLCALL on_text(void *context, const XML_Char *text, int length) {
    xml_builder *builder = context;
    if (builder->job->status == PHY_OK && !builder->open->first_child) {
        memcpy(builder->text_end, text, (size_t)length);
        builder->text_end += length;
    }
}

static void XMLCALL on_document_type(void *context, const XML_Char *name, const XML_Char *system,
                                     const XML_Char *public_id, int has_declarations) {
    xml_builder *builder = context;
    (void)name, (void)system, (void)public_id;
    if (has_declarations && !import_guard(builder->job, refuse_document_type, builder)) {
        XML_StopParser(builder->parser, XML_FALSE);
    }
}

static void blank(char *from, const char *to) {
    for (; from < to; from++) {
        *from = (char)(*from == '\n' ? '\n' : ' ');
    }
}

/* Robot files are written for lenient parsers, and break rules of XML: comments hold "--", and the declaration comes
 * late or has any version. So comments become spaces, and so does a declaration that has no encoding to give. */
static const char *tidy(import_job *job, import_bytes bytes) {
    char *text = memcpy(import_allocate(job, bytes.size + 1, 1), bytes.data, bytes.size);
    for (char *start = text, *end; (start = strstr(start, "<!--")) && (end = strstr(start + 4, "-->")); start = end) {
        blank(start, end + strlen("-->"));
    }
    char *first = text + strspn(text, XML_SPACES);
    const char *end = import_starts_with(first, "<?xml ") ? strstr(first, "?>") : NULL;
    const char *encoding = end && first == text ? strstr(first, "encoding") : NULL;
    if (end && (!encoding || encoding > end)) {
        blank(first, end + strlen("?>"));
    }
    return text;
}

/* Expat knows few encodings, but a file that says "utf8" or "windows-1252" seldom has more than ASCII in it. */
static int XMLCALL on_unknown_encoding(void *context, const XML_Char *name, XML_Encoding *encoding) {
    (void)context, (void)name;
    for (int i = 0; i < (int)IMPORT_COUNT_OF(encoding->map); i++) {
        encoding->map[i] = i < 0x80 ? i : -1;
    }
    return XML_STATUS_OK;
}

/* With no `encoding`, the document's own applies. */
static const xml_element *parse(import_job *job, import_bytes bytes, const char *file, const char *encoding) {
    bytes = import_text(job, bytes);
    const char *text = tidy(job, bytes);
    if (strlen(text) + 1 == bytes.size && strchr(">" XML_SPACES, text[bytes.size - (bytes.size > 1 ? 2 : 1)])) {
        bytes.size--; /* some exporters write their string's NUL */
    }
    xml_builder *builder = import_allocate(job, 1, sizeof *builder);
    char *texts = import_allocate(job, bytes.size + 1, 2); /* a byte of Latin-1 may take two in UTF-8 */
    *builder = (xml_builder){
        .job = job, .parser = XML_ParserCreate(encoding), .file = file, .open = &builder->document, .text_end = texts};
    if (!builder->parser) {
        import_fail(job, PHY_ERROR_OUT_OF_MEMORY, "out of memory");
    }
    XML_SetUserData(builder->parser, builder);
    XML_SetElementHandler(builder->parser, on_start, on_end);
    XML_SetCharacterDataHandler(builder->parser, on_text);
    XML_SetStartDoctypeDeclHandler(builder->parser, on_document_type);
    XML_SetUnknownEncodingHandler(builder->parser, on_unknown_encoding, NULL);
    XML_Parse(builder->parser, text, (int)bytes.size, XML_TRUE);
    const enum XML_Error error = XML_GetErrorCode(builder->parser);
    at_parser(builder);
    XML_ParserFree(builder->parser);
    if (job->status != PHY_OK) {
        import_resume_failure(job);
    }
    if (error != XML_ERROR_NONE) {
        import_fail(job, error == XML_ERROR_NO_MEMORY ? PHY_ERROR_OUT_OF_MEMORY : PHY_ERROR_FORMAT,
                    "not well-formed XML in UTF-8 or the encoding that it declares: %s", XML_ErrorString(error));
    }
    return builder->document.first_child;
}

const xml_element *robot_xml_parse(import_job *job, import_bytes bytes, const char *file) {
    return parse(job, bytes, file, NULL);
}

const xml_element *robot_xml_parse_any_bytes(import_job *job, import_bytes bytes, const char *file) {
    return parse(job, bytes, file, "ISO-8859-1");
}

void robot_xml_append_escaped(import_job *job, import_list *list, const char *text) {
    while (*text) {
        const size_t plain = strcspn(text, "&<\"");
        import_append_bytes(job, list, text, plain);
        text += plain;
        if (*text) {
            import_append_text(job, list, *text == '&' ? "&amp;" : *text == '<' ? "&lt;" : "&quot;");
            text++;
        }
    }
}

const char *robot_xml_attribute(const xml_element *element, const char *name) {
    for (size_t i = 0; element && element->attributes[i]; i += 2) {
        if (strcmp(element->attributes[i], name) == 0) {
            return element->attributes[i + 1];
        }
    }
    return NULL;
}

static const xml_element *first_named(const xml_element *from, const char *name) {
    while (from && strcmp(from->name, name) != 0) {
        from = from->next;
    }
    return from;
}

const xml_element *robot_xml_child(const xml_element *element, const char *name) {
    return element ? first_named(element->first_child, name) : NULL;
}

const xml_element *robot_xml_next(const xml_element *element) {
    return element ? first_named(element->next, element->name) : NULL;
}
