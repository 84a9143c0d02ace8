#include "gl.h"

#include "../command.h"

#include <stdint.h>
#include <string.h>

enum {
    LOG_SIZE = 512
};

gl_functions gl;

static GLFWglproc find(const char *name, const char **missing) {
    const GLFWglproc function = glfwGetProcAddress(name);
    *missing = function ? *missing : name;
    return function;
}

bool gl_load(void) {
    const char *missing = NULL;
#define GL_LOAD(NAME, Name) gl.Name = (PFNGL##NAME##PROC)find("gl" #Name, &missing);
    GL_FUNCTIONS(GL_LOAD)
#undef GL_LOAD
    if (missing) {
        command_fail(CODE_DISPLAY, "the viewer needs OpenGL 3.3, and this driver has no %s", missing);
    }
    return !missing;
}

static bool refuse(char *log) {
    log[strcspn(log, "\n")] = '\0';
    command_fail(CODE_DISPLAY, "this OpenGL driver refuses the viewer's shaders: %s", log);
    return false;
}

static bool attach(GLuint program, GLenum type, const char *source) {
    const GLuint shader = gl.CreateShader(type);
    gl.ShaderSource(shader, 2, (const char *const[]){"#version 330 core\n", source}, NULL);
    gl.CompileShader(shader);
    GLint compiled = 0;
    char log[LOG_SIZE] = "";
    gl.GetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    gl.GetShaderInfoLog(shader, sizeof log, NULL, log);
    gl.AttachShader(program, shader);
    gl.DeleteShader(shader);
    return compiled || refuse(log);
}

GLuint gl_program(const char *vertex_source, const char *fragment_source) {
    const GLuint program = gl.CreateProgram();
    if (!attach(program, GL_VERTEX_SHADER, vertex_source) || !attach(program, GL_FRAGMENT_SHADER, fragment_source)) {
        return 0;
    }
    gl.LinkProgram(program);
    GLint linked = 0;
    char log[LOG_SIZE] = "";
    gl.GetProgramiv(program, GL_LINK_STATUS, &linked);
    gl.GetProgramInfoLog(program, sizeof log, NULL, log);
    return linked || refuse(log) ? program : 0;
}

void gl_attribute(GLuint index, int floats, size_t stride, size_t offset, bool per_instance) {
    gl.EnableVertexAttribArray(index);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes an offset into the buffer as a pointer
    gl.VertexAttribPointer(index, floats, GL_FLOAT, GL_FALSE, (GLsizei)stride, (const void *)(uintptr_t)offset);
    gl.VertexAttribDivisor(index, per_instance);
}
