#include "io/robot/urdf/packages.h"

#include "io/common/files.h"
#include "io/common/memory.h"
#include "io/common/notes.h"
#include "io/robot/xml.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#define MANIFEST "package.xml"

enum {
    WORKSPACE_DEPTH = 8,  /* levels of folders that are searched below a search path; it also ends loops of links */
    MAX_ENTRIES = 1 << 16 /* of folders, read in one search for packages */
};

typedef struct package {
    const char *name;
    /* Its folder, and that of its manifest if it has one. They differ where colcon has installed links to the source.
     */
    const char *folders[2];
} package;

typedef enum place_kind {
    PLACE_PACKAGES, /* offers only folders that have a manifest */
    PLACE_ALLOWED,  /* also, by their names, itself and the folders in it, as far as the job allows them */
    PLACE_TRUSTED   /* the same, and allows them */
} place_kind;

typedef struct place {
    const char *folder;
    place_kind kind;
    size_t depth; /* how far down it is searched for manifests */
    bool is_listed;
    import_list packages;
} place;

struct urdf_packages {
    import_job *job;
    import_list places;
    import_list trusted;    /* const char *: the environment's folders, where xacro's absolute paths lead */
    const char *own_folder; /* the file's, if that lies in no package */
    const char *own_name;   /* the package that this has been taken for */
    size_t entries_left;
    bool is_cut_short;
};

/* These three take a real path that ends in a slash. */
static const char *last_part(const char *folder) {
    const char *start = folder + strlen(folder) - 1;
    while (start > folder && start[-1] != '/') {
        start--;
    }
    return start;
}

static const char *name_of(import_job *job, const char *folder) {
    return import_format(job, "%.*s", (int)strlen(last_part(folder)) - 1, last_part(folder));
}

static const char *parent_of(import_job *job, const char *folder) {
    return folder[1] ? import_format(job, "%.*s", (int)(last_part(folder) - folder), folder) : NULL;
}

typedef struct manifest_reading {
    import_job *job;
    const char *path;
    const xml_element *name;
} manifest_reading;

static void parse_manifest(void *context) {
    manifest_reading *reading = context;
    const xml_element *root = robot_xml_parse(reading->job, import_read_file(reading->job, reading->path), MANIFEST);
    reading->name = robot_xml_child(root, "name");
}

/* A damaged manifest may well be of a package that is not needed, so it only leaves the folder's name in force. */
static package read_package(import_job *job, const char *folder) {
    package found = {name_of(job, folder), {folder, NULL}};
    manifest_reading reading = {.job = job, .path = import_real_file(job, folder, MANIFEST)};
    const char *slash = reading.path ? strrchr(reading.path, '/') : NULL;
    if (!slash || strcmp(slash + 1, MANIFEST) != 0) {
        return found;
    }
    found.folders[1] = import_format(job, "%.*s/", (int)(slash - reading.path), reading.path);
    const char *outer_place = import_format(job, "%s", job->place);
    if (!import_guard(job, parse_manifest, &reading) && job->status == PHY_ERROR_OUT_OF_MEMORY) {
        import_resume_failure(job);
    }
    job->status = PHY_OK;
    import_at(job, "%s", outer_place);
    if (reading.name) {
        const char *name = reading.name->text + strspn(reading.name->text, XML_SPACES);
        found.name = import_format(job, "%.*s", (int)strcspn(name, XML_SPACES), name);
    }
    return found;
}

typedef struct folder_listing {
    urdf_packages *packages;
    const char *folder;
    DIR *entries;
    import_list *queue; /* const char * */
} folder_listing;

static void read_entries(void *context) {
    const folder_listing *listing = context;
    urdf_packages *packages = listing->packages;
    import_job *job = packages->job;
    for (const struct dirent *entry; packages->entries_left > 0 && (entry = readdir(listing->entries));) {
        packages->is_cut_short |= --packages->entries_left == 0;
        const char *folder = entry->d_name[0] == '.' || entry->d_type == DT_REG
                                 ? NULL
                                 : import_real_folder(job, import_format(job, "%s%s", listing->folder, entry->d_name));
        if (folder && !import_real_file(job, folder, "COLCON_IGNORE") &&
            !import_real_file(job, folder, "CATKIN_IGNORE")) {
            *IMPORT_APPEND(job, listing->queue, const char *) = folder;
        }
    }
}

static int by_path(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Sorted, so that the choice between two packages of one name does not depend on the file system. */
static void queue_subfolders(urdf_packages *packages, const char *folder, import_list *queue) {
    folder_listing listing = {packages, folder, opendir(folder), queue};
    if (!listing.entries) {
        return;
    }
    const size_t first = queue->count;
    const bool finished = import_guard(packages->job, read_entries, &listing);
    closedir(listing.entries);
    if (!finished) {
        import_resume_failure(packages->job);
    }
    qsort((const char **)queue->items + first, queue->count - first, sizeof(const char *), by_path);
}

/* Breadth first. As in ROS, no package is looked for inside one that was found below the place. */
static void list_packages(urdf_packages *packages, place *where) {
    import_job *job = packages->job;
    import_list queue = {0};
    *IMPORT_APPEND(job, &queue, const char *) = where->folder;
    packages->entries_left = MAX_ENTRIES;
    for (size_t next = 0, depth = 0; next < queue.count; depth++) {
        for (const size_t level_end = queue.count; next < level_end; next++) {
            const package found = read_package(job, ((const char **)queue.items)[next]);
            if (found.folders[1]) {
                *IMPORT_APPEND(job, &where->packages, package) = found;
            }
            if ((!found.folders[1] || depth == 0) && depth < where->depth) {
                queue_subfolders(packages, found.folders[0], &queue);
            }
        }
    }
    where->is_listed = true;
}

static void add_place(urdf_packages *packages, const char *folder, place_kind kind, size_t depth) {
    if (folder) {
        *IMPORT_APPEND(packages->job, &packages->places, place) =
            (place){.folder = folder, .kind = kind, .depth = depth};
    }
}

static void add_from_environment(urdf_packages *packages, const char *variable, const char *below, size_t depth) {
    import_job *job = packages->job;
    for (const char *list = getenv(variable); list && *(list += strspn(list, ":"));) {
        const size_t length = strcspn(list, ":");
        const char *folder = import_real_folder(job, import_format(job, "%.*s%s", (int)length, list, below));
        if (folder) {
            add_place(packages, folder, PLACE_TRUSTED, depth);
            *IMPORT_APPEND(job, &packages->trusted, const char *) = folder;
        }
        list += length;
    }
}

/* Packages are often passed on without their manifests, as name/urdf/ beside name/meshes/. Nothing else of such a
 * folder is allowed, since it may be anything. */
static const char *open_bare_package(urdf_packages *packages, const char *folder) {
    import_job *job = packages->job;
    if (strcmp(last_part(folder), "urdf/") != 0) {
        return NULL;
    }
    const char *home = parent_of(job, folder), *meshes = import_real_folder(job, import_format(job, "%smeshes", home));
    if (meshes && import_starts_with(meshes, home)) {
        import_allow_folder(job, meshes);
    }
    add_place(packages, home, PLACE_ALLOWED, 0);
    return home;
}

/* Adds the packages that a folder lies in, and returns the nearest, or NULL. */
static const char *open_own_package(urdf_packages *packages, const char *folder) {
    import_job *job = packages->job;
    const char *nearest = NULL;
    const char *above = folder;
    do {
        if (import_real_file(job, above, MANIFEST)) {
            add_place(packages, above, PLACE_PACKAGES, 0);
            nearest = nearest ? nearest : above;
        }
    } while ((above = parent_of(job, above)) != NULL);
    if (nearest) {
        import_allow_folder(job, nearest);
        return nearest;
    }
    packages->own_folder = folder;
    return open_bare_package(packages, folder);
}

urdf_packages *robot_urdf_open_packages(import_job *job) {
    urdf_packages *packages = import_allocate(job, 1, sizeof *packages);
    packages->job = job;
    const size_t given = job->roots.count;
    const char *home = job->path ? open_own_package(packages, *(const char **)job->roots.items) : NULL;
    for (size_t i = 0; i < given; i++) {
        add_place(packages, ((const char **)job->roots.items)[i], PLACE_ALLOWED,
                  job->path && i == 0 ? 1 : WORKSPACE_DEPTH);
    }
    add_from_environment(packages, "ROS_PACKAGE_PATH", "", WORKSPACE_DEPTH);
    add_from_environment(packages, "AMENT_PREFIX_PATH", "/share", 0);
    if (home && job->options.search_path_count == 0) {
        add_place(packages, parent_of(job, home), PLACE_PACKAGES, 1);
    }
    return packages;
}

typedef struct lookup {
    urdf_packages *packages;
    const char *name, *path; /* of the package, and within it */
    const char *seen_at;     /* the first folder that was this package */
} lookup;

/* The file's own folder stands for one package at most. */
static bool claim_own_folder(urdf_packages *packages, const char *name) {
    packages->own_name = packages->own_name ? packages->own_name : name;
    return strcmp(packages->own_name, name) == 0;
}

static const char *find_in_package(lookup *wanted, const package *candidate, bool is_trusted) {
    urdf_packages *packages = wanted->packages;
    const bool is_own = packages->own_folder && strcmp(candidate->folders[0], packages->own_folder) == 0;
    if (strcmp(candidate->name, wanted->name) != 0 || (is_own && !claim_own_folder(packages, wanted->name))) {
        return NULL;
    }
    wanted->seen_at = wanted->seen_at ? wanted->seen_at : candidate->folders[0];
    const import_folders opened = {candidate->folders, candidate->folders[1] ? 2 : is_trusted ? 1 : 0};
    return import_find_file_in(packages->job, (import_folders){candidate->folders, 1}, opened, wanted->path);
}

/* Trying the likely folders first spares most loads the search through a whole workspace. */
static const char *find_by_folder_name(lookup *wanted, const place *where) {
    import_job *job = wanted->packages->job;
    const char *folders[] = {import_real_folder(job, import_format(job, "%s%s", where->folder, wanted->name)),
                             strcmp(name_of(job, where->folder), wanted->name) == 0 ? where->folder : NULL};
    const char *path = NULL;
    for (size_t i = 0; !path && i < IMPORT_COUNT_OF(folders); i++) {
        if (folders[i]) {
            package candidate = read_package(job, folders[i]);
            candidate.name = candidate.folders[1] ? candidate.name : wanted->name; /* it may be a link's */
            path = find_in_package(wanted, &candidate, where->kind == PLACE_TRUSTED);
        }
    }
    return path;
}

static const char *find_at(lookup *wanted, place *where) {
    const char *path = where->kind == PLACE_PACKAGES ? NULL : find_by_folder_name(wanted, where);
    if (!path && !where->is_listed) {
        list_packages(wanted->packages, where);
    }
    for (size_t i = 0; !path && i < where->packages.count; i++) {
        path = find_in_package(wanted, (const package *)where->packages.items + i, false);
    }
    return path;
}

/* Exporters put a file beside its meshes, in a folder of any name. */
static const char *find_in_own_folder(const lookup *wanted) {
    urdf_packages *packages = wanted->packages;
    const import_folders own = {&packages->own_folder, packages->own_folder ? 1 : 0};
    const char *path = import_find_file_in(packages->job, own, own, wanted->path);
    if (!path || !claim_own_folder(packages, wanted->name)) {
        return NULL;
    }
    import_note(packages->job, PHY_IMPORT_APPROXIMATED,
                "the package \"%.100s\" is not found, so the file's own folder, which has no " MANIFEST
                ", is taken for it",
                wanted->name);
    return path;
}

static const char *find_in_packages(lookup *wanted, const char *reference) {
    urdf_packages *packages = wanted->packages;
    const char *path = NULL;
    for (size_t i = 0; !path && i < packages->places.count; i++) {
        path = find_at(wanted, (place *)packages->places.items + i);
    }
    if (!path && wanted->seen_at) {
        import_fail(packages->job, PHY_ERROR_FORMAT,
                    "\"%.300s\" is not found in that package, which is at %.300s; nothing outside it is read",
                    reference, wanted->seen_at);
    }
    if (!path && !(path = find_in_own_folder(wanted))) {
        import_fail(packages->job, PHY_ERROR_FORMAT,
                    "\"%.300s\" is not found, since the package \"%.100s\" is not%s; add its folder as a search path, "
                    "or to ROS_PACKAGE_PATH",
                    reference, wanted->name, packages->is_cut_short ? " among as many folders as are searched" : "");
    }
    return path;
}

/* Bullet's files also put the scheme before a plain relative path, which has no package's name in it. */
const char *robot_urdf_find_file(urdf_packages *packages, const char *reference) {
    import_job *job = packages->job;
    const bool has_scheme = import_starts_with(reference, "package://") || import_starts_with(reference, "model://");
    const char *rest = has_scheme ? strstr(reference, "://") + strlen("://") : reference;
    rest += has_scheme ? strspn(rest, "/") : 0;
    const size_t length = strcspn(rest, "/\\");
    const char *name = import_unescape(job, import_format(job, "%.*s", (int)length, rest));
    if (has_scheme && rest[length] && name[0] && name[0] != '.' && !strchr(name, '/')) {
        lookup wanted = {packages, name, rest + length + strspn(rest + length, "/\\"), NULL};
        return find_in_packages(&wanted, reference);
    }
    const char *path = import_find_file_in(job, import_roots(job),
                                           (import_folders){packages->trusted.items, packages->trusted.count}, rest);
    if (!path) {
        import_fail_to_find(job, reference);
    }
    return path;
}
