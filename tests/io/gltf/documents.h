/* Small glTF documents, written with ' for ". */
#ifndef IO_DOCUMENTS_H
#define IO_DOCUMENTS_H

#include "files.h"

#include <physics/gltf.h>

/* A node's physics, and the commonest things in it. */
#define PHYSICS(members) "'extensions':{'KHR_physics_rigid_bodies':{" members "}}"
#define SHAPE(index) "'collider':{'geometry':{'shape':" #index "}}"

/* Mesh 0 is the tetrahedron of the origin and the three unit points. Mesh 1 is the same with a dent: its slanted face
 * is pushed in to the point (0.125, 0.125, 0.125). MESHES has them in an embedded buffer. */
#define MESH_TABLES                                                                                                    \
    "'meshes':[{'primitives':[{'attributes':{'POSITION':0},'indices':1}]},"                                            \
    "{'primitives':[{'attributes':{'POSITION':0},'indices':2}]}],"                                                     \
    "'accessors':[{'bufferView':0,'componentType':5126,'count':5,'type':'VEC3'},"                                      \
    "{'bufferView':1,'componentType':5121,'count':12,'type':'SCALAR'},"                                                \
    "{'bufferView':1,'byteOffset':3,'componentType':5121,'count':18,'type':'SCALAR'}],"                                \
    "'bufferViews':[{'buffer':0,'byteLength':60},{'buffer':0,'byteOffset':60,'byteLength':21}]"
#define MESH_DATA                                                                                                      \
    "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAAAAAAAAAAAAAAAIA/AAAAPgAAAD4AAAA+AQIDAAIBAAEDAAMCAQIEAgMEAwEE"
#define MESH_BUFFER "'buffers':[{'byteLength':81,'uri':'data:application/octet-stream;base64," MESH_DATA "'}]"
#define MESHES MESH_TABLES "," MESH_BUFFER

/* What MESH_DATA encodes. */
typedef struct mesh_bytes {
    float vertices[15];
    uint8_t indices[24];
} mesh_bytes;
extern const mesh_bytes mesh_data;

/* The members of the document's lists, without their brackets; each may be left out. With no shapes given, shape 0 is
 * a 1 m box and shape 1 a ball of radius 0.5 m. `physics` and `more` are members of the extension and the document. */
typedef struct document {
    const char *nodes, *shapes, *physics, *more;
} document;

const char *document_text(document parts);

/* Loads from memory, for the length of the trial. NULL if it is refused. */
const phy_gltf *try_load(phy_world *world, const char *text, const phy_gltf_def *def);

const phy_gltf *keep_result(phy_gltf *gltf);
const phy_gltf *load_document(phy_world *world, document parts);
#define LOAD(world, ...) load_document(world, (document){__VA_ARGS__})

/* The text with the first `from` in it replaced. */
const char *replaced(const char *text, const char *from, const char *to);

#endif
