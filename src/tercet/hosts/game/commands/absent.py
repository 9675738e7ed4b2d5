"""Not simulated, and an error. A program that has them loads, and stops if it reaches one."""

from typing import Any

import tercet
from tercet.hosts.game.commands import made
from tercet.hosts.game.commands.inert import expanded, name_and_result
from tercet.hosts.game.state import GameState

# As in `inert`. Only a string result is marked, since no value ever comes.
_REASONS = {
    "there is no 3D": """
        CreateObject{Box,Capsule,Sphere,Cone,Cylinder,Plane,Quad}
        CreateObjectFrom{HeightMap,RawHeightMap,MeshMemblock,ObjectMesh}
        {Load,Clone,Instance,Delete,Draw,Save}Object {Load,Delete}ObjectWithChildren
        DeleteAllObjects DeleteObjectTree {Load,Save}ObjectShape
        SetObject{Position,Rotation,RotationQuat,Scale,ScalePermanent,LookAt,Image,Shader,Color}
        SetObject{ColorEmissive,LightMode,LightMap,Visible,Transparency,CullMode,UVOffset,UVScale}
        SetObject{CollisionMode,Alpha,AlphaMask,BlendModes,CastShadow,ReceiveShadow,FogMode}
        SetObject{NormalMap,NormalMapScale,ScreenCulling} SetObjectAnimation{Frame,Speed}
        SetObjectDepth{Bias,Range,ReadMode,Write}
        SetObjectShaderConstant{ByName,ArrayByName,Default}
        SetObjectBone{CanAnimate,LookAt,Position,Rotation,RotationQuat}
        SetObjectMesh{CollisionMode,FromMemblock,Image,LightMap,NormalMap,NormalMapScale,Shader}
        SetObjectMesh{UVOffset,UVScale,Visible} AddObjectMeshFromMemblock
        {Add,Set}ObjectShape{Box,Capsule,Cone,Cylinder,Sphere}
        SetObjectShape{Compound,ConvexHull,StaticPolygon} {Play,Stop,Reset}ObjectAnimation
        Get{Object,ObjectBone,Camera}{,World}{X,Y,Z,AngleX,AngleY,AngleZ,QuatW,QuatX,QuatY,QuatZ}
        GetObject{Exists,Alpha,ChildID,CullMode,HeightMapHeight,InScreen,Transparency,Visible}
        GetObject{,Animation,Bone,Mesh,Texture}Name$ GetObjectAnimation{Duration,Time}
        GetObjectBoneByName GetObject{Cast,Receive}ShadowMode GetObjectColor{Red,Green,Blue}
        GetObjectDepth{Bias,ReadMode,Write} GetObjectIs{Animating,Tweening}
        GetObjectMesh{PS,VS}Source$ GetObject{,Mesh}Size{Min,Max}{X,Y,Z}
        GetObjectNum{Animations,Bones,Children,Meshes,Textures}
        Object{RayCast,SphereCast,SphereSlide} GetObjectRayCast{,Bounce,Normal,Slide}{X,Y,Z}
        GetObjectRayCast{Distance,HitID,NumHits} {Move,Rotate}{Object,Camera}Local{X,Y,Z}
        Rotate{Object,Camera}Global{X,Y,Z} RotateObjectBoneLocal{X,Y,Z}
        FixObject{Pivot,ToBone,ToCamera,ToObject} FixCameraToObject
        SetCamera{Position,Rotation,RotationQuat,LookAt,Range,Aspect,FOV,OrthoWidth,Bounds,OffCenter}
        GetCameraFOV {Create,Delete}PointLight ClearPointLights GetPointLightExists
        SetPointLight{Color,Mode,Position,Radius} SetSun{Direction,Color,Active} SetAmbientColor
        SetFog{Mode,Color,Range,SunColor} GetFogMode GetShadowMapping{Mode,Supported}
        SetSkyBox{Visible,HorizonColor,HorizonSize,SkyColor,SunColor,SunSize,SunVisible}
        SetShadow{Bias,CascadeValues,LightStepSize,MappingMode,MapSize,Range,Smoothing}
        GetScreen{X,Y}From3D Get3DVector{X,Y,Z}FromScreen SetGlobal3DDepth
        {Create,Delete,Set}Vector3 GetVector3{Add,Cross,Distance,Dot,Length,Multiply,X,Y,Z}
        CreateMemblockFromObjectMesh SetMeshMemblockVertex{Color,Normal,Position,UV}
        GetMeshMemblockVertex{Red,Green,Blue,Alpha,NormalX,NormalY,NormalZ,U,V,X,Y,Z}
        {Create,Play,Pause,Resume,Stop,Update,Clear}Tween{Object,Camera}
        AddTweenChain{Object,Camera} SetTween{Object,Camera}{,Angle}{X,Y,Z}
        SetTweenObject{Red,Green,Blue,Alpha} SetTweenObjectScale{X,Y,Z} SetTweenCameraFOV
        GetTween{Object,Camera}{Exists,Playing} GetTweenObject{,End}Time
        {Create,Delete,Draw,Offset,Update}3DParticles Reset3DParticleCount
        Add3DParticles{Force,ColorKeyFrame,ScaleKeyFrame} Clear3DParticles{Forces,Colors,Scales}
        {Get,Set}3DParticles{Active,Frequency,Life,Size,Visible}
        Get3DParticles{,Direction}{X,Y,Z}
        Get3DParticles{DirectionRange1,DirectionRange2,Exists,MaxReached}
        Set3DParticles{ColorInterpolation,Direction,DirectionRange,Image,Max,Position,StartZone}
        Set3DParticles{Transparency,VelocityRange}
        {Create,Step,Debug,Delete,Reset}3DPhysicsWorld Set3DPhysicsGravity
        Create3DPhysics{6DOF,ConeTwist,Fixed,Hinge,Pick,Slider}Joint Update3DPhysicsPickJoint
        Create3DPhysics{Dynamic,Kinematic,Static}Body Delete3DPhysics{Body,Joint,PickJoint}
        {Create,Delete}3DPhysics{RagDoll,Ray,StaticPlane}
        Set3DPhysicsStaticPlane{Position,Rotation}
        {Create,Crouch,Debug,Delete,Jump,Move,Rotate,Stand}3DPhysicsCharacterController
        Get3DPhysicsCharacterController{Exists,Gravity,MaxSlope}
        Set3DPhysicsCharacterController{FallSpeed,Gravity,JumpSpeed,MaxSlope,Position,StepHeight}
        Add3DPhysicsRagDoll{Bone,HingeJoint,TwistJoint} AssignTo3DPhysicsRagDollBoneObjectBone
        Finalize3DPhysicsRagDoll Get3DPhysicsRagdoll{Exist,FromBoneObject}
        Is3DPhysicsRagdollStatic
        Set3DPhysicsRagdoll{BonesVisible,Damping,Deactivation,DeactivationTime,SleepingThresholds}
        Set3DPhysicsRagdollStatic Get3DPhysics{ActiveObjects,TotalJoints,TotalObjects}
        Get3DPhysicsJoint{Enabled,PositionVector,RotationVector} Ray3DPhysicsExist
        Get3DPhysicsRayCast{ClosestContactPosition,ClosestObjectHit,ContactPosition,Fraction}
        Get3DPhysicsRayCast{NormalVector,NumHits,ObjectHit} {Ray,Sphere}Cast3DPhysics{,Object}
        Set3DPhysics{Hinge,Twist}Joint{MaxMotorImpulse,MotorIsEnabled}
        Set3DPhysics{HingeJointMotorVelocity,TwistJointMotorRotationTarget}
        Set3DPhysicsJoint{BreakingThreshold,Enabled}
        Set3DPhysicsJoint{ConeTwist,Hinge,SliderAngular,SliderLinear}Limits
        Set3DPhysicsSliderJoint{MaxLinearMotorForce,PoweredLinearMotorIsEnabled}
        Set3DPhysicsSliderJointTargetLinearMotorVelocity
        GetObjects3DPhysicsContactPositionVector
        GetObject3DPhysics{Angular,Linear}{Damp,SleepingThreshold,VelocityX,VelocityY,VelocityZ}
        GetObject3DPhysicsContact{ObjectB,Vector,X,Y,Z} GetObject3DPhysics{First,Next}Contact
        {Get,Set}Object3DPhysics{Friction,Mass,MaxLinearVelocity,Restitution,RollingFriction}
        GetObject3DPhysics{Group,Mask} SetObject3DPhysics{Angular,Linear}Velocity
        SetObject3DPhysics{AnisotropicFriction,CanSleep,Damping,DeactivationTime,GroupAndMask}
        SetObject3DPhysicsSleepingThreshold
        AR{Setup,Destroy,ControlCamera,DrawBackground,DeleteAnchor,FixObjectToAnchor}
        ARCreateAnchorFrom{HitTest,Plane} ARGet{AnchorStatus,HitTestType,LightEstimate,Status}
        ARGet{HitTest,HitTestNormal,Plane,PlaneAngle}{X,Y,Z} ARGetPlaneSize{X,Z}
        AR{GetPlanes,HitTest}{,Finish} ARSet{LightEstimation,PlaneDetection}Mode""",
    "there is no networking": """
        {Create,Delete,Close}HTTPConnection SetHTTP{Host,Timeout,VerifyCertificate}
        {Add,Remove}HTTPHeader SendHTTP{Request$,RequestASync,File}
        GetHTTP{Response$,ResponseReady,StatusCode} GetHTTPFile{,Complete,Progress}
        {Host,Join,Close}Network IsNetworkActive GetDeviceIP{,v6}$ {Delete,Kick}NetworkClient
        GetNetwork{Exists,MyClientID,NumClients,FirstClient,NextClient,ServerID,ServerIP$}
        GetNetworkClient{Name$,IP$,Disconnected,Integer,Float,Ping,UserData}
        SetNetwork{LocalInteger,LocalFloat,AllowClients,NoMoreClients,ClientUserData,Latency}
        {Create,Copy,Send,Get,Delete,GetUDP,SendUDP}NetworkMessage
        {Add,Get}NetworkMessage{Byte,Integer,Float} AddNetworkMessageString
        GetNetworkMessageString$ GetNetworkMessageFrom{IP$,Client,Port}
        {Create,Delete}{Broadcast,Socket,UDP}Listener GetBroadcastMessage
        {Connect,Delete,Flush}Socket {Get,Send}Socket{Byte,Integer,Float} SendSocketString
        GetSocket{String$,BytesAvailable,Connected,Exists,ListenerConnection,RemoteIP$}""",
    "there are no skeletons": """
        {Create,Delete}Skeleton2D LoadSkeleton2DFrom{Spine,Spriter}File FixSkeleton2DToScreen
        FixSpriteToSkeleton2D {Play,Stop}Skeleton2DAnimation SetSkeleton2DAnimation{Frame,Speed}
        SetSkeleton2D{Depth,Flip,Position,Rotation,Visible}
        SetSkeleton2DBone{Angle,Mode,Position,Scale} GetSkeleton2D{,Bone,BoneCurr}{X,Y,Angle}
        GetSkeleton2D{AnimationTime,Bone,BoneParent,CurrentTime,Depth,Exists,IsAnimating}
        GetSkeleton2DIsTweening""",
}


def _declare(written: str, reason: str) -> None:
    name, kind = name_and_result(written)

    @made(__name__, name, f"Not simulated: {reason}.", result=kind)
    def refuse(game: GameState, *values: Any) -> Any:
        raise tercet.ScriptError(f"`{name}` is not simulated: {reason} here")


for _reason, _patterns in _REASONS.items():
    for _name in expanded(_patterns):
        _declare(_name, _reason)
