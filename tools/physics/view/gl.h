/* The OpenGL 3.3 functions that the viewer uses, looked up at run time: glClear is gl.Clear. */
#ifndef PHYSICS_TOOL_VIEW_GL_H
#define PHYSICS_TOOL_VIEW_GL_H

#define GLFW_INCLUDE_GLCOREARB
#include <GLFW/glfw3.h>

#include <stdbool.h>
#include <stddef.h>

// clang-format off
#define GL_FUNCTIONS(X) \
    X(ATTACHSHADER, AttachShader) X(BINDBUFFER, BindBuffer) X(BINDFRAMEBUFFER, BindFramebuffer) \
    X(BINDRENDERBUFFER, BindRenderbuffer) X(BINDTEXTURE, BindTexture) X(BINDVERTEXARRAY, BindVertexArray) \
    X(BLENDFUNCSEPARATE, BlendFuncSeparate) X(BLITFRAMEBUFFER, BlitFramebuffer) X(BUFFERDATA, BufferData) \
    X(CLEAR, Clear) X(CLEARCOLOR, ClearColor) X(COMPILESHADER, CompileShader) X(CREATEPROGRAM, CreateProgram) \
    X(CREATESHADER, CreateShader) X(DELETEBUFFERS, DeleteBuffers) X(DELETESHADER, DeleteShader) \
    X(DELETEVERTEXARRAYS, DeleteVertexArrays) X(DEPTHMASK, DepthMask) X(DISABLE, Disable) \
    X(DRAWARRAYSINSTANCED, DrawArraysInstanced) X(DRAWBUFFER, DrawBuffer) X(ENABLE, Enable) \
    X(ENABLEVERTEXATTRIBARRAY, EnableVertexAttribArray) X(FRAMEBUFFERRENDERBUFFER, FramebufferRenderbuffer) \
    X(FRAMEBUFFERTEXTURE2D, FramebufferTexture2D) X(GENBUFFERS, GenBuffers) X(GENFRAMEBUFFERS, GenFramebuffers) \
    X(GENRENDERBUFFERS, GenRenderbuffers) X(GENTEXTURES, GenTextures) X(GENVERTEXARRAYS, GenVertexArrays) \
    X(GETERROR, GetError) X(GETPROGRAMINFOLOG, GetProgramInfoLog) X(GETPROGRAMIV, GetProgramiv) \
    X(GETSHADERINFOLOG, GetShaderInfoLog) X(GETSHADERIV, GetShaderiv) \
    X(GETUNIFORMLOCATION, GetUniformLocation) X(LINKPROGRAM, LinkProgram) X(PIXELSTOREI, PixelStorei) \
    X(READBUFFER, ReadBuffer) X(READPIXELS, ReadPixels) \
    X(RENDERBUFFERSTORAGEMULTISAMPLE, RenderbufferStorageMultisample) X(SCISSOR, Scissor) \
    X(SHADERSOURCE, ShaderSource) X(TEXIMAGE2D, TexImage2D) X(TEXPARAMETERI, TexParameteri) X(UNIFORM1F, Uniform1f) \
    X(UNIFORM3F, Uniform3f) X(UNIFORMMATRIX4FV, UniformMatrix4fv) X(USEPROGRAM, UseProgram) \
    X(VERTEXATTRIBDIVISOR, VertexAttribDivisor) X(VERTEXATTRIBPOINTER, VertexAttribPointer) X(VIEWPORT, Viewport)
// clang-format on

typedef struct gl_functions {
#define GL_MEMBER(NAME, Name) PFNGL##NAME##PROC Name;
    GL_FUNCTIONS(GL_MEMBER)
#undef GL_MEMBER
} gl_functions;

extern gl_functions gl;

/* These two need a current context, and print any error. A program that fails is 0. */
bool gl_load(void);
GLuint gl_program(const char *vertex_source, const char *fragment_source);

/* Feeds an attribute of `floats` floats from the bound array buffer, for each vertex or each instance. */
void gl_attribute(GLuint index, int floats, size_t stride, size_t offset, bool per_instance);

/* A rectangle of the framebuffer, in pixels from its lower left corner. */
typedef struct viewport {
    int x, y, width, height;
} viewport;

typedef struct color {
    float red, green, blue, alpha;
} color;

#endif
