; LLVM's passes move a builtin out of its guard only if its row allows it. The declarations say
; nothing, or the wrong thing: the table decides.
; RUN: lanewise opt %s -passes='early-cse,loop-mssa(licm),simplifycfg,adce' -S | FileCheck %s

target triple = "spir64"

; CHECK-LABEL: @hoisted(
; CHECK-DAG:     call float @lw.sin.f32
; CHECK-DAG:     call float @lw.sqrt.f32
; CHECK-DAG:     call float @lw.rsqrt.f32
; CHECK-DAG:     call float @lw.log.f32
; CHECK-DAG:     call float @lw.asin.f32
; CHECK-DAG:     call float @lw.acos.f32
; CHECK-DAG:     call float @lw.fmin_common.f32
; CHECK-DAG:     call float @lw.fma.f32
; CHECK:       loop:
; CHECK-NOT:     call
; CHECK:         ret void
define void @hoisted(ptr %out, float %x) {
entry:
  br label %loop
loop:
  %wanted = load volatile i1, ptr %out
  br i1 %wanted, label %guarded, label %next
guarded:
  %a = call float @lw.sin.f32(float %x)
  %b = call float @lw.sqrt.f32(float %a)
  %c = call float @lw.rsqrt.f32(float %b)
  %d = call float @lw.log.f32(float %c)
  %e = call float @lw.asin.f32(float %d)
  %f = call float @lw.acos.f32(float %e)
  %g = call float @lw.fmin_common.f32(float %f, float %x)
  %h = call float @lw.fma.f32(float %g, float %x, float %x)
  store volatile float %h, ptr %out
  br label %next
next:
  %again = load volatile i1, ptr %out
  br i1 %again, label %loop, label %done
done:
  ret void
}

; Each stays in the loop and under its guard, and its twin is merged with it.
; CHECK-LABEL: @kept(
; CHECK-NOT:     call
; CHECK:       guarded:
; CHECK-NEXT:    @lw.glsl_pow.f32
; CHECK-NEXT:    @lw.glsl_clamp.f32
; CHECK-NEXT:    @lw.fclamp.f32
; CHECK-NEXT:    @lw.s_clamp.i32
; CHECK-NEXT:    @lw.u_clamp.i32
; CHECK-NEXT:    @lw.glsl_ldexp.f32
; CHECK-NEXT:    @lw.glsl_frexp.f32
; CHECK-NEXT:    @lw.glsl_atan2.f32
; CHECK-NEXT:    @lw.smoothstep.f32
; CHECK-NEXT:    @lw.matrix_inverse.v4f32
; CHECK-NOT:     call
; CHECK:         ret void
define void @kept(ptr %out, float %x, float %y, float %z, i32 %i, i32 %j, i32 %k, <4 x float> %m) {
entry:
  br label %loop
loop:
  %wanted = load volatile i1, ptr %out
  br i1 %wanted, label %guarded, label %next
guarded:
  %pow = call float @lw.glsl_pow.f32(float %x, float %y)
  %clamp = call float @lw.glsl_clamp.f32(float %x, float %y, float %z)
  %nclamp = call float @lw.fclamp.f32(float %x, float %y, float %z)
  %sclamp = call i32 @lw.s_clamp.i32(i32 %i, i32 %j, i32 %k)
  %uclamp = call i32 @lw.u_clamp.i32(i32 %i, i32 %j, i32 %k)
  %ldexp = call float @lw.glsl_ldexp.f32(float %x, i32 %i)
  %frexp = call { float, i32 } @lw.glsl_frexp.f32(float %x)
  %atan2 = call float @lw.glsl_atan2.f32(float %x, float %y)
  %smooth = call float @lw.smoothstep.f32(float %x, float %y, float %z)
  %inverse = call <4 x float> @lw.matrix_inverse.v4f32(<4 x float> %m)
  %pow.twin = call float @lw.glsl_pow.f32(float %x, float %y)
  %clamp.twin = call float @lw.glsl_clamp.f32(float %x, float %y, float %z)
  %nclamp.twin = call float @lw.fclamp.f32(float %x, float %y, float %z)
  %sclamp.twin = call i32 @lw.s_clamp.i32(i32 %i, i32 %j, i32 %k)
  %uclamp.twin = call i32 @lw.u_clamp.i32(i32 %i, i32 %j, i32 %k)
  %ldexp.twin = call float @lw.glsl_ldexp.f32(float %x, i32 %i)
  %frexp.twin = call { float, i32 } @lw.glsl_frexp.f32(float %x)
  %atan2.twin = call float @lw.glsl_atan2.f32(float %x, float %y)
  %smooth.twin = call float @lw.smoothstep.f32(float %x, float %y, float %z)
  %inverse.twin = call <4 x float> @lw.matrix_inverse.v4f32(<4 x float> %m)
  store volatile float %pow, ptr %out
  store volatile float %pow.twin, ptr %out
  store volatile float %clamp, ptr %out
  store volatile float %clamp.twin, ptr %out
  store volatile float %nclamp, ptr %out
  store volatile float %nclamp.twin, ptr %out
  store volatile i32 %sclamp, ptr %out
  store volatile i32 %sclamp.twin, ptr %out
  store volatile i32 %uclamp, ptr %out
  store volatile i32 %uclamp.twin, ptr %out
  store volatile float %ldexp, ptr %out
  store volatile float %ldexp.twin, ptr %out
  store volatile { float, i32 } %frexp, ptr %out
  store volatile { float, i32 } %frexp.twin, ptr %out
  store volatile float %atan2, ptr %out
  store volatile float %atan2.twin, ptr %out
  store volatile float %smooth, ptr %out
  store volatile float %smooth.twin, ptr %out
  store volatile <4 x float> %inverse, ptr %out
  store volatile <4 x float> %inverse.twin, ptr %out
  br label %next
next:
  %again = load volatile i1, ptr %out
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @deleted(
; CHECK-NEXT:    ret void
define void @deleted(float %x, float %y, float %z, i32 %i, i32 %j, i32 %k, <4 x float> %m) {
  call float @lw.glsl_pow.f32(float %x, float %y)
  call float @lw.glsl_clamp.f32(float %x, float %y, float %z)
  call float @lw.fclamp.f32(float %x, float %y, float %z)
  call i32 @lw.s_clamp.i32(i32 %i, i32 %j, i32 %k)
  call i32 @lw.u_clamp.i32(i32 %i, i32 %j, i32 %k)
  call float @lw.glsl_ldexp.f32(float %x, i32 %i)
  call { float, i32 } @lw.glsl_frexp.f32(float %x)
  call float @lw.glsl_atan2.f32(float %x, float %y)
  call float @lw.smoothstep.f32(float %x, float %y, float %z)
  call <4 x float> @lw.matrix_inverse.v4f32(<4 x float> %m)
  ret void
}

; CHECK-LABEL: @branch_to_sin(
; CHECK-NOT:     br
; CHECK:         select i1 %positive, float %result, float 0
define float @branch_to_sin(float %x) {
entry:
  %positive = fcmp ogt float %x, 0.0
  br i1 %positive, label %guarded, label %done
guarded:
  %result = call float @lw.sin.f32(float %x)
  br label %done
done:
  %either = phi float [ %result, %guarded ], [ 0.0, %entry ]
  ret float %either
}

; CHECK-LABEL: @branch_to_sqrt(
; CHECK-NOT:     br
; CHECK:         select i1 %positive, float %result, float 0
define float @branch_to_sqrt(float %x) {
entry:
  %positive = fcmp ogt float %x, 0.0
  br i1 %positive, label %guarded, label %done
guarded:
  %result = call float @lw.sqrt.f32(float %x)
  br label %done
done:
  %either = phi float [ %result, %guarded ], [ 0.0, %entry ]
  ret float %either
}

; CHECK-LABEL: @branch_to_pow(
; CHECK:       guarded:
; CHECK-NEXT:    @lw.glsl_pow.f32
define float @branch_to_pow(float %x) {
entry:
  %positive = fcmp ogt float %x, 0.0
  br i1 %positive, label %guarded, label %done
guarded:
  %result = call float @lw.glsl_pow.f32(float %x, float %x)
  br label %done
done:
  %either = phi float [ %result, %guarded ], [ 0.0, %entry ]
  ret float %either
}

declare float @lw.sin.f32(float)
declare float @lw.sqrt.f32(float)
declare float @lw.rsqrt.f32(float)
declare float @lw.log.f32(float)
declare float @lw.asin.f32(float)
declare float @lw.acos.f32(float)
declare float @lw.fmin_common.f32(float, float)
declare float @lw.fma.f32(float, float, float)
declare float @lw.glsl_pow.f32(float, float) speculatable memory(none)
declare float @lw.glsl_clamp.f32(float, float, float)
declare float @lw.fclamp.f32(float, float, float)
declare i32 @lw.s_clamp.i32(i32, i32, i32)
declare i32 @lw.u_clamp.i32(i32, i32, i32)
declare float @lw.glsl_ldexp.f32(float, i32)
declare { float, i32 } @lw.glsl_frexp.f32(float)
declare float @lw.glsl_atan2.f32(float, float)
declare float @lw.smoothstep.f32(float, float, float)
declare <4 x float> @lw.matrix_inverse.v4f32(<4 x float>)
